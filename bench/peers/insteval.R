# Times lme4 and TMB on InstEval, and writes the data for the library to read.
#   Rscript insteval.R FOLDER
suppressPackageStartupMessages({
  library(lme4)
  library(TMB)
})
folder <- commandArgs(trailingOnly = TRUE)[1]
setwd(folder)

from_zero <- function(levels) as.integer(levels) - 1L
data <- with(InstEval, data.frame(y = y, student = from_zero(s), lecturer = from_zero(d), dept = from_zero(dept),
                                  service = from_zero(service)))
write.csv(data, "insteval.csv", row.names = FALSE)
median_seconds <- function(run) median(sapply(1:9, function(i) system.time(run(i))[["elapsed"]]))

model <- y ~ service + (1 | student) + (1 | lecturer) + (1 | dept) + (0 + service | dept)
fit_seconds <- system.time(fit <- lmer(model, data, REML = FALSE, control = lmerControl(calc.derivs = FALSE)))[["elapsed"]]
deviance_at <- lmer(model, data, REML = FALSE, devFunOnly = TRUE)
value_seconds <- median_seconds(function(i) deviance_at(getME(fit, "theta") * (1 + 1e-4 * i)))

writeLines(c(
  "#include <TMB.hpp>",
  "template <class Type> Type objective_function<Type>::operator()() {",
  "  DATA_VECTOR(y); DATA_VECTOR(service); DATA_IVECTOR(student); DATA_IVECTOR(lecturer); DATA_IVECTOR(dept);",
  "  PARAMETER_VECTOR(sd); PARAMETER_VECTOR(beta);",
  "  PARAMETER_VECTOR(a); PARAMETER_VECTOR(b); PARAMETER_VECTOR(c); PARAMETER_VECTOR(slope);",
  "  vector<Type> mu = beta(0) + a(student) + b(lecturer) + c(dept) + (beta(1) + slope(dept)) * service;",
  "  return -dnorm(a, Type(0), sd(0), true).sum() - dnorm(b, Type(0), sd(1), true).sum() - dnorm(c, Type(0), sd(2), true).sum()",
  "         - dnorm(slope, Type(0), sd(3), true).sum() - dnorm(y, mu, sd(4), true).sum();",
  "}"), "crossed.cpp")
if (!file.exists(dynlib("crossed"))) invisible(compile("crossed.cpp", "-O2"))
dyn.load(dynlib("crossed"))
zeros <- function(levels) numeric(max(levels) + 1)
start <- list(sd = c(0.32, 0.51, 0.05, 0.15, 1.18), beta = c(3.28, -0.05), a = zeros(data$student), b = zeros(data$lecturer),
              c = zeros(data$dept), slope = zeros(data$dept))
laplace <- MakeADFun(as.list(data), start, random = c("a", "b", "c", "slope"), DLL = "crossed", silent = TRUE)
gradient_seconds <- median_seconds(function(i) {
  point <- laplace$par * (1 + 1e-4 * i)
  laplace$fn(point)
  laplace$gr(point)
})

write.csv(data.frame(lme4_fit = fit_seconds, lme4_deviance = deviance(fit), lme4_value = value_seconds,
                     tmb_gradient = gradient_seconds, tmb_value = -laplace$fn(laplace$par)[1]), "peers.csv", row.names = FALSE)

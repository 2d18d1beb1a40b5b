/* libbayesmith: takes the exactly solvable parts out of a Bayesian model. This header includes all the others. */
#ifndef BAYESMITH_BAYESMITH_H
#define BAYESMITH_BAYESMITH_H

#include "block.h"
#include "campaign.h"
#include "collapse.h"
#include "context.h"
#include "discrete.h"
#include "functions.h"
#include "graph.h"
#include "inference.h"
#include "logspace.h"
#include "posterior.h"
#include "sqrtinfo.h"
#include "values.h"

#endif

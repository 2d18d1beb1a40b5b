/* Loads the library at the given path, uses it and unloads it a hundred times, with dlopen and dlsym alone. */
#include <bayesmith/types.h>
#include <dlfcn.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FIND(library, name, parameters) ((bsm_status(*) parameters)dlsym(library, name))

static int use_once(const char* path) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) return fprintf(stderr, "%s\n", dlerror());
  void* context = NULL;
  void* values = NULL;
  void* graph = NULL;
  void* reduced = NULL;
  double value = 0;
  const char* model = "x[30] ~ multi_normal(0, 3 * eye(30)); constrain c: x ~ normal(0, 1)";
  const int failed =
      FIND(library, "bsm_context_create", (void**))(&context) ||
      FIND(library, "bsm_values_create", (void*, void**))(context, &values) ||
      FIND(library, "bsm_graph_create", (void*, const char*, void*, void**))(context, "x ~ oops()", values, &graph) !=
          BSM_GRAPH_ERROR ||
      FIND(library, "bsm_graph_create", (void*, const char*, void*, void**))(context, model, values, &graph) ||
      FIND(library, "bsm_collapse_graph", (void*, void*, const char*, void*, void**))(context, graph, "x", NULL,
                                                                                      &reduced) ||
      FIND(library, "bsm_log_joint", (void*, void*, void*, double*))(context, reduced, values, &value);
  const char* const destroyers[] = {"bsm_context_destroy", "bsm_values_destroy", "bsm_graph_destroy",
                                    "bsm_graph_destroy"};
  void* const handles[] = {context, values, graph, reduced};
  for (int i = 0; i < 4; ++i) ((void (*)(void*))dlsym(library, destroyers[i]))(handles[i]);
  return failed || fabs(value + 15 * log(8 * 3.141592653589793)) > 1e-10 || dlclose(library) ||
         dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL;
}

static long mapped_pages(void) {
  char line[256] = "0";
  FILE* file = fopen("/proc/self/statm", "r");
  if (file != NULL && fgets(line, sizeof line, file) != NULL) fclose(file);
  return strtol(line, NULL, 10);
}

int main(int count, char** arguments) {
  /* The loader's own tables settle in the first rounds. */
  size_t heap = 0;
  long pages = 0;
  for (int round = -20; round < 100; ++round) {
    if (round == 0) {
      pages = mapped_pages();
      heap = mallinfo2().uordblks;
    }
    if (count != 2 || use_once(arguments[1])) return fprintf(stderr, "round %d failed\n", round) != 0;
  }
  const long grown = (long)(mallinfo2().uordblks - heap);
  const long mapped = mapped_pages() - pages;
  printf("the heap grew by %ld bytes, and the mappings by %ld pages\n", grown, mapped);
  /* The smallest leak is 32 bytes a round. */
  return grown >= 3200 || mapped >= 100;
}

! Fits a mixed model by REML: the yield of dyestuff from five samples of each of six batches (Davies and Goldsmith 1972).
program mixed_model
  use bayesmith
  implicit none
  double precision, parameter :: yield(30) = [1545, 1440, 1440, 1520, 1580, 1540, 1555, 1490, 1560, 1495, &
                                              1595, 1550, 1605, 1510, 1560, 1445, 1440, 1595, 1465, 1545, &
                                              1595, 1630, 1515, 1635, 1625, 1520, 1455, 1450, 1480, 1445]
  type(bsm_context) :: context
  type(bsm_values) :: data, results
  type(bsm_graph) :: graph, reduced
  type(bsm_fit) :: fit
  character(:), allocatable :: report
  double precision :: log_density, sd(2), mean, error
  integer :: batch(30), converged, i, j

  batch = [((i, j = 1, 5), i = 1, 6)]
  call check(bsm_context_create(context))
  call check(bsm_values_create(context, data))
  call check(bsm_values_create(context, results))
  call check(bsm_values_set(context, data, 'yield', yield))
  call check(bsm_values_set_indices(context, data, 'batch', batch, base=1))
  call check(bsm_values_set_counts(context, data, 'batches', maxval(batch)))
  call check(bsm_graph_create(context, 'sd[2] ~ half_flat(); mean ~ flat(); u[batches] ~ normal(0, sd[0]);' // &
                              'observe yield ~ normal(mean + u[batch], sd[1])', data, graph))
  call check(bsm_reduce(context, graph, first_order=0, out=reduced))
  call check(bsm_graph_report(context, reduced, report))
  call check(bsm_optimise(context, reduced, with_priors=0, out=fit))
  call check(bsm_fit_result(context, fit, log_density, converged))
  call check(bsm_fit_estimates(context, fit, results))
  call check(bsm_values_get(context, results, 'sd', sd))
  call check(bsm_values_get(context, results, 'mean', mean))
  call check(bsm_fit_standard_errors(context, fit, results))
  call check(bsm_values_get(context, results, 'mean', error))

  print '(a)', report
  print '(a, f9.4, a, 2f8.3)', 'REML criterion', -2 * log_density, ', sd between and within batches', sd
  print '(a, f8.2, a, f6.2)', 'mean', mean, ' +-', error
  if (converged /= 1 .or. abs(-2 * log_density - 319.654276842d0) > 1d-7) error stop 'this is not the fit that lme4 finds'

  deallocate(report)
  call bsm_fit_destroy(fit)
  call bsm_graph_destroy(reduced)
  call bsm_graph_destroy(graph)
  call bsm_values_destroy(results)
  call bsm_values_destroy(data)
  call bsm_context_destroy(context)

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= BSM_OK) error stop bsm_context_message(context)
  end subroutine
end program

! Registers a Fortran forward model, decay(amplitudes, rate), and fits the rate with the amplitudes integrated out through it.
! The result has a row for each time and a column for each amplitude.
module decay_model
  use, intrinsic :: iso_c_binding
  use bayesmith, only: BSM_MAX_RANK, BSM_DOMAIN_ERROR
  implicit none
  integer, parameter :: steps = 20

contains

  pure function curves(amplitudes, rate)
    real(c_double), intent(in) :: amplitudes(:), rate
    real(c_double) :: curves(steps, size(amplitudes))
    integer :: t
    do t = 1, steps
      curves(t, :) = amplitudes * exp(-rate * t)
    end do
  end function

  integer(c_int32_t) function decay_shape(user, count, ranks, shapes, rank, shape) bind(C)
    type(c_ptr), value :: user
    integer(c_int32_t), value :: count
    integer(c_int32_t), intent(in) :: ranks(*)
    integer(c_int64_t), intent(in) :: shapes(BSM_MAX_RANK, *)
    integer(c_int32_t), intent(out) :: rank
    integer(c_int64_t), intent(out) :: shape(*)
    rank = 2
    shape(:2) = [int(steps, c_int64_t), shapes(1, 1)]
    decay_shape = merge(0, -1, count == 2)
  end function

  integer(c_int32_t) function decay_value(user, count, ranks, shapes, arguments, out, size) bind(C)
    type(c_ptr), value :: user
    integer(c_int32_t), value :: count
    integer(c_int32_t), intent(in) :: ranks(*)
    integer(c_int64_t), intent(in) :: shapes(BSM_MAX_RANK, *)
    type(c_ptr), intent(in) :: arguments(*)
    real(c_double), intent(out) :: out(*)
    integer(c_int64_t), value :: size
    real(c_double), pointer :: amplitudes(:), rate
    call c_f_pointer(arguments(1), amplitudes, shapes(:1, 1))
    call c_f_pointer(arguments(2), rate)
    out(:size) = reshape(curves(amplitudes, rate), [size])
    decay_value = merge(0, BSM_DOMAIN_ERROR, rate >= 0)
  end function

  integer(c_int32_t) function decay_pullback(user, count, ranks, shapes, arguments, seed, size, adjoints) bind(C)
    type(c_ptr), value :: user
    integer(c_int32_t), value :: count
    integer(c_int32_t), intent(in) :: ranks(*)
    integer(c_int64_t), intent(in) :: shapes(BSM_MAX_RANK, *)
    type(c_ptr), intent(in) :: arguments(*), adjoints(*)
    real(c_double), intent(in) :: seed(*)
    integer(c_int64_t), value :: size
    real(c_double), pointer :: amplitudes(:), rate, of_amplitudes(:), of_rate
    real(c_double) :: seeds(steps, shapes(1, 1))
    integer :: t
    call c_f_pointer(arguments(1), amplitudes, shapes(:1, 1))
    call c_f_pointer(arguments(2), rate)
    seeds = reshape(seed(:size), shape(seeds))
    if (c_associated(adjoints(1))) then
      call c_f_pointer(adjoints(1), of_amplitudes, shapes(:1, 1))
      of_amplitudes = sum(seeds * curves(0 * amplitudes + 1, rate), 1)
    end if
    if (c_associated(adjoints(2))) then
      call c_f_pointer(adjoints(2), of_rate)
      of_rate = -sum([(t, t = 1, steps)] * sum(seeds * curves(amplitudes, rate), 2))
    end if
    decay_pullback = 0
  end function
end module

program forward_model
  use bayesmith
  use decay_model
  implicit none
  type(bsm_context) :: context
  type(bsm_values) :: values
  type(bsm_graph) :: graph, reduced
  type(bsm_fit) :: fit
  double precision :: rate, amplitudes(3)

  call check(bsm_context_create(context))
  call check(bsm_register_function(context, 'decay', decay_shape, decay_value, decay_pullback, thread_safe=1, linear_arguments=1))
  call check(bsm_values_create(context, values))
  call check(bsm_values_set(context, values, 'counts', curves([5d0, 2d0, 8d0], 0.15d0)))
  call check(bsm_graph_create(context, 'rate ~ half_normal(1); amplitudes[3] ~ normal(0, 100);' // &
                              'observe counts ~ normal(decay(amplitudes, rate), 0.01)', values, graph))
  call check(bsm_collapse_graph(context, graph, 'amplitudes', out=reduced))
  call check(bsm_optimise(context, reduced, with_priors=1, out=fit))
  call check(bsm_fit_estimates(context, fit, values))
  call check(bsm_values_get(context, values, 'rate', rate))
  call check(bsm_values_get(context, values, 'amplitudes', amplitudes))

  print '(a, f7.4, a, 3f7.3)', 'rate', rate, ', amplitudes', amplitudes
  if (abs(rate - 0.15d0) > 1d-5 .or. any(abs(amplitudes - [5, 2, 8]) > 1d-3)) error stop 'these are not the simulated values'

  call bsm_fit_destroy(fit)
  call bsm_graph_destroy(reduced)
  call bsm_graph_destroy(graph)
  call bsm_values_destroy(values)
  call bsm_context_destroy(context)

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= BSM_OK) error stop bsm_context_message(context)
  end subroutine
end program

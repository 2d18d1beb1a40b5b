! The Fortran module's own work: layouts, ranks, bases, strings, absent arguments and size checks.
program module_checks
  use, intrinsic :: iso_c_binding
  use bayesmith
  implicit none
  type(bsm_context) :: context
  type(bsm_values) :: values, points(2)
  type(bsm_graph) :: graph, logs
  type(bsm_sqrtinfo) :: term
  type(bsm_block) :: block
  character(:), allocatable :: text
  character(40) :: padded = 'cube'
  double precision :: cube(2, 3, 4), slice(2, 4), pair(2), departures(6), number
  integer(c_int64_t) :: sizes(BSM_MAX_RANK), count
  integer :: i, rank

  cube = reshape([(i, i = 1, 24)], shape(cube))
  call expect(bsm_context_create(context) == BSM_OK)
  call expect(bsm_values_create(context, values) == BSM_OK)
  call expect(bsm_values_set(context, values, padded, cube) == BSM_OK)
  call expect(bsm_values_set(context, values, 'strided', cube(1, ::2, 2)) == BSM_OK)
  call expect(bsm_values_set_indices(context, values, 'group', [2, 1], 1) == BSM_OK)
  call expect(bsm_values_shape(context, values, 'cube', sizes, rank) == BSM_OK)
  call expect(rank == 3 .and. all(sizes(:3) == [2, 3, 4]))
  call expect(bsm_graph_create(context, 'slice = cube[:, 1]; picked = strided[group]; x ~ normal(0, 2)' // new_line('a') // &
                               'observe strided ~ lognormal(x, 1); long = ' // &
                               repeat('1 + ', 2000) // '1', values, graph) == BSM_OK)
  call expect(bsm_graph_node_value(context, graph, 'slice', values, slice) == BSM_OK)
  call expect(all(abs(slice - cube(:, 2, :)) < 1d-15))
  call expect(bsm_graph_node_value(context, graph, 'picked', values, pair) == BSM_OK)
  call expect(all(abs(pair - [11, 7]) < 1d-15))
  call expect(bsm_graph_node_value(context, graph, 'slice', values, pair) == BSM_INVALID_ARGUMENT)
  call expect(bsm_graph_text(context, graph, text) == BSM_OK)
  call expect(len(text) > 8000 .and. text(:5) == 'slice')
  call expect(bsm_graph_node_name(context, graph, 2_c_int64_t, text) == BSM_OK)
  call expect(text == 'x' .and. len(text) == 1)
  call expect(bsm_graph_node_name(context, graph, 99, text) == BSM_INVALID_ARGUMENT)
  call expect(bsm_context_reason(context) == 'argument')

  call expect(bsm_values_create(context, points(1)) == BSM_OK)
  points(2) = points(1)
  call expect(bsm_check_log_linearity(context, graph, 'x', points=points, scales=[1d0, 2d0], rtol=0d0, seed=1, &
                                      departures=departures, count=count) == BSM_OK)
  call expect(count == 4)
  call expect(bsm_log_linear_operator(context, graph, 'x', rtol=0d0, seed=1, log_graph=logs, out=block) == BSM_OK)
  call expect(bsm_block_mean(context, block, number) == BSM_OK)
  call expect(abs(number - log(77d0) / 2.25d0) < 1d-14)
  call expect(bsm_log_space_kind(context, logs, 'strided', text) == BSM_OK)
  call expect(text == 'lognormal')

  call expect(bsm_sqrtinfo_create(context, 'a, b[2]', cube(:, :2, 1), pair, 0d0, term) == BSM_INVALID_ARGUMENT)
  call expect(index(bsm_context_message(context), 'factor') > 0)
  call expect(bsm_sqrtinfo_create(context, 'a, b', cube(:, :2, 1), [7d0, 10d0], 0d0, term) == BSM_OK)
  call expect(bsm_sqrtinfo_mean(context, term, pair) == BSM_OK)
  call expect(all(abs(pair - [1, 2]) < 1d-13))

  deallocate(text)
  call bsm_sqrtinfo_destroy(term)
  call bsm_sqrtinfo_destroy(term)
  call bsm_block_destroy(block)
  call bsm_graph_destroy(logs)
  call bsm_graph_destroy(graph)
  call bsm_values_destroy(points(1))
  call bsm_values_destroy(values)
  call bsm_context_destroy(context)

contains

  subroutine expect(holds)
    logical, intent(in) :: holds
    if (.not. holds) error stop 'a check failed; the last refusal: ' // bsm_context_message(context)
  end subroutine
end program

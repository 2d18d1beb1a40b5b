! libbayesmith for Fortran 2018. generate.py writes this file from the C headers; see docs/fortran.md.
module bayesmith
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: bsm_default_scales, bsm_check_linearity, bsm_check_log_linearity, bsm_linear_operator, &
      bsm_log_linear_operator, bsm_block_destroy, bsm_block_size, bsm_block_latents, bsm_block_row_nodes, &
      bsm_block_offset, bsm_block_data, bsm_block_precision, bsm_block_prior, bsm_block_design, bsm_block_apply, &
      bsm_block_apply_adjoint, bsm_block_apply_precision, bsm_block_mean, bsm_block_variances, bsm_block_covariance, &
      bsm_block_draws, bsm_block_compress, bsm_compress_epoch, bsm_attach_evidence, bsm_accumulator_create, &
      bsm_accumulator_destroy, bsm_accumulator_width, bsm_accumulator_add, bsm_accumulator_add_rows, &
      bsm_accumulator_term, bsm_sqrtinfo_save, bsm_sqrtinfo_load, bsm_sqrtinfo_pack, bsm_sqrtinfo_unpack, &
      bsm_packed_combine, bsm_marginal_log_density, bsm_collapse_graph, bsm_observed_descendants, &
      bsm_evidence_exact_names, bsm_evidence_over, bsm_graph_node_log_density, bsm_version, bsm_status_name, &
      bsm_context_create, bsm_context_destroy, bsm_context_message, bsm_context_reason, bsm_context_node, &
      bsm_context_set_option, bsm_context_get_option, bsm_require_size, bsm_context_set_logger, bsm_discrete_latents, &
      bsm_enumeration_states, bsm_largest_table, bsm_sum_discrete, bsm_marginal_log_likelihood, &
      bsm_posterior_marginals, bsm_most_probable, bsm_discrete_draws, bsm_enumerate, bsm_register_function, &
      bsm_graph_create, bsm_graph_with_data, bsm_graph_destroy, bsm_graph_node_count, bsm_graph_node_name, &
      bsm_graph_node_kind, bsm_graph_node_shape, bsm_graph_node_place, bsm_graph_size, bsm_graph_node_value, &
      bsm_graph_text, bsm_graph_unconstrain, bsm_graph_constrain, bsm_graph_ravel, bsm_graph_unravel, bsm_log_joint, &
      bsm_evaluator_create, bsm_evaluator_destroy, bsm_evaluator_log_density, bsm_context_set_progress, bsm_reduce, &
      bsm_graph_report, bsm_graph_latent_fate, bsm_log_evidence, bsm_evaluator_hessian, bsm_optimise, bsm_fit_destroy, &
      bsm_fit_result, bsm_fit_estimates, bsm_fit_standard_errors, bsm_fit_covariance, bsm_log_space, &
      bsm_log_space_kind, bsm_log_space_skipped_reason, bsm_log_space_skipped_why, bsm_log_space_fractional, &
      bsm_log_space_jacobian, bsm_graph_is_first_order, bsm_multiplicative_log_data, bsm_sample, bsm_infer, &
      bsm_posterior_destroy, bsm_posterior_names, bsm_posterior_shape, bsm_posterior_chains, bsm_posterior_draw_count, &
      bsm_posterior_draws, bsm_posterior_summary, bsm_posterior_quantile, bsm_posterior_diagnostics, &
      bsm_posterior_table, bsm_posterior_write_csv, bsm_sqrtinfo_create, bsm_sqrtinfo_null, bsm_sqrtinfo_destroy, &
      bsm_sqrtinfo_width, bsm_sqrtinfo_rows, bsm_sqrtinfo_names, bsm_sqrtinfo_latents, bsm_sqrtinfo_shape, &
      bsm_sqrtinfo_factor, bsm_sqrtinfo_target, bsm_sqrtinfo_offset, bsm_sqrtinfo_ravel, bsm_sqrtinfo_log_prob, &
      bsm_sqrtinfo_information, bsm_sqrtinfo_mean, bsm_sqrtinfo_covariance, bsm_sqrtinfo_combine, &
      bsm_sqrtinfo_marginalise, bsm_marginalise_arrays, bsm_marginalise_arrays_pullback, bsm_pivots_are_finite, &
      bsm_pivots_constrain_block, bsm_values_create, bsm_values_destroy, bsm_values_set, bsm_values_set_scalar, &
      bsm_values_set_vector, bsm_values_set_indices, bsm_values_set_counts, bsm_values_get, bsm_values_shape, &
      bsm_values_names, bsm_log_callback, bsm_shape_callback, bsm_value_callback, bsm_pullback_callback, &
      bsm_release_callback, bsm_progress_callback

  integer(c_int32_t), parameter, public :: BSM_LOG_DEBUG = 1
  integer(c_int32_t), parameter, public :: BSM_LOG_INFO = 2
  integer(c_int32_t), parameter, public :: BSM_LOG_WARNING = 3
  integer(c_int32_t), parameter, public :: BSM_ENUMERATION_BUDGET = 65536
  integer(c_int32_t), parameter, public :: BSM_LATENT = 0
  integer(c_int32_t), parameter, public :: BSM_DETERMINISTIC = 1
  integer(c_int32_t), parameter, public :: BSM_OBSERVED = 2
  integer(c_int32_t), parameter, public :: BSM_CONSTRAINT = 3
  integer(c_int32_t), parameter, public :: BSM_FACTOR = 4
  integer(c_int32_t), parameter, public :: BSM_EVIDENCE = 5
  integer(c_int32_t), parameter, public :: BSM_REMAINS = 0
  integer(c_int32_t), parameter, public :: BSM_COLLAPSED = 1
  integer(c_int32_t), parameter, public :: BSM_SUMMED = 2
  real(c_double), parameter, public :: BSM_FIRST_ORDER_MAX_FRACTIONAL = 0.06d0
  integer(c_int32_t), parameter, public :: BSM_ALL_CHAINS = -1
  integer(c_int32_t), parameter, public :: BSM_OK = 0
  integer(c_int32_t), parameter, public :: BSM_GRAPH_ERROR = 1
  integer(c_int32_t), parameter, public :: BSM_STRUCTURE_ERROR = 2
  integer(c_int32_t), parameter, public :: BSM_NOT_LOG_LINEAR = 3
  integer(c_int32_t), parameter, public :: BSM_OVER_BUDGET = 4
  integer(c_int32_t), parameter, public :: BSM_INVALID_ARGUMENT = 5
  integer(c_int32_t), parameter, public :: BSM_DOMAIN_ERROR = 6
  integer(c_int32_t), parameter, public :: BSM_OUT_OF_MEMORY = 7
  integer(c_int32_t), parameter, public :: BSM_CALLBACK_FAILED = 8
  integer(c_int32_t), parameter, public :: BSM_CANCELLED = 9
  integer(c_int32_t), parameter, public :: BSM_BAD_BYTES = 10
  integer(c_int32_t), parameter, public :: BSM_IO_ERROR = 11
  integer(c_int32_t), parameter, public :: BSM_INTERNAL_ERROR = 12
  integer(c_int32_t), parameter, public :: BSM_ROW_MAJOR = 0
  integer(c_int32_t), parameter, public :: BSM_COLUMN_MAJOR = 1
  integer(c_int32_t), parameter, public :: BSM_NATURAL_SPACE = 0
  integer(c_int32_t), parameter, public :: BSM_UNCONSTRAINED_SPACE = 1
  integer(c_int32_t), parameter, public :: BSM_MAX_RANK = 8

  type, public :: bsm_context
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: bsm_values
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: bsm_graph
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: bsm_evaluator
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: bsm_sqrtinfo
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: bsm_block
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: bsm_accumulator
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: bsm_fit
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, public :: bsm_posterior
    type(c_ptr) :: handle = c_null_ptr
  end type

  abstract interface
    subroutine bsm_log_callback(user, level, line) bind(C)
      import
      type(c_ptr), value :: user
      integer(c_int32_t), value :: level
      character(kind=c_char), intent(in) :: line(*)
    end subroutine
    function bsm_shape_callback(user, count, ranks, shapes, rank, shape) bind(C)
      import
      type(c_ptr), value :: user
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in) :: ranks(*)
      integer(c_int64_t), intent(in) :: shapes(BSM_MAX_RANK, *)
      integer(c_int32_t), intent(out) :: rank
      integer(c_int64_t), intent(out) :: shape(*)
      integer(c_int32_t) :: bsm_shape_callback
    end function
    function bsm_value_callback(user, count, ranks, shapes, arguments, out, size) bind(C)
      import
      type(c_ptr), value :: user
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in) :: ranks(*)
      integer(c_int64_t), intent(in) :: shapes(BSM_MAX_RANK, *)
      type(c_ptr), intent(in) :: arguments(*)
      real(c_double), intent(out) :: out(*)
      integer(c_int64_t), value :: size
      integer(c_int32_t) :: bsm_value_callback
    end function
    function bsm_pullback_callback(user, count, ranks, shapes, arguments, seed, size, adjoints) bind(C)
      import
      type(c_ptr), value :: user
      integer(c_int32_t), value :: count
      integer(c_int32_t), intent(in) :: ranks(*)
      integer(c_int64_t), intent(in) :: shapes(BSM_MAX_RANK, *)
      type(c_ptr), intent(in) :: arguments(*)
      real(c_double), intent(in) :: seed(*)
      integer(c_int64_t), value :: size
      type(c_ptr), intent(in) :: adjoints(*)
      integer(c_int32_t) :: bsm_pullback_callback
    end function
    subroutine bsm_release_callback(user) bind(C)
      import
      type(c_ptr), value :: user
    end subroutine
    function bsm_progress_callback(user, fraction) bind(C)
      import
      type(c_ptr), value :: user
      real(c_double), value :: fraction
      integer(c_int32_t) :: bsm_progress_callback
    end function
  end interface

  interface bsm_check_linearity
    module procedure bsm_check_linearity_32, bsm_check_linearity_64
  end interface
  interface bsm_check_log_linearity
    module procedure bsm_check_log_linearity_32, bsm_check_log_linearity_64
  end interface
  interface bsm_linear_operator
    module procedure bsm_linear_operator_32, bsm_linear_operator_64
  end interface
  interface bsm_log_linear_operator
    module procedure bsm_log_linear_operator_32, bsm_log_linear_operator_64
  end interface
  interface bsm_block_draws
    module procedure bsm_block_draws_32, bsm_block_draws_64
  end interface
  interface bsm_require_size
    module procedure bsm_require_size_32, bsm_require_size_64
  end interface
  interface bsm_sum_discrete
    module procedure bsm_sum_discrete_32, bsm_sum_discrete_64
  end interface
  interface bsm_marginal_log_likelihood
    module procedure bsm_marginal_log_likelihood_32, bsm_marginal_log_likelihood_64
  end interface
  interface bsm_posterior_marginals
    module procedure bsm_posterior_marginals_32, bsm_posterior_marginals_64
  end interface
  interface bsm_most_probable
    module procedure bsm_most_probable_32, bsm_most_probable_64
  end interface
  interface bsm_discrete_draws
    module procedure bsm_discrete_draws_32, bsm_discrete_draws_64
  end interface
  interface bsm_enumerate
    module procedure bsm_enumerate_32, bsm_enumerate_64
  end interface
  interface bsm_graph_node_name
    module procedure bsm_graph_node_name_32, bsm_graph_node_name_64
  end interface
  interface bsm_sample
    module procedure bsm_sample_32, bsm_sample_64
  end interface
  interface bsm_infer
    module procedure bsm_infer_32, bsm_infer_64
  end interface
  interface bsm_posterior_draw_count
    module procedure bsm_posterior_draw_count_32, bsm_posterior_draw_count_64
  end interface
  interface bsm_posterior_draws
    module procedure bsm_posterior_draws_32, bsm_posterior_draws_64
  end interface
  interface bsm_posterior_write_csv
    module procedure bsm_posterior_write_csv_32, bsm_posterior_write_csv_64
  end interface
  interface bsm_marginalise_arrays
    module procedure bsm_marginalise_arrays_32, bsm_marginalise_arrays_64
  end interface
  interface bsm_marginalise_arrays_pullback
    module procedure bsm_marginalise_arrays_pullback_32, bsm_marginalise_arrays_pullback_64
  end interface
  interface bsm_pivots_constrain_block
    module procedure bsm_pivots_constrain_block_32, bsm_pivots_constrain_block_64
  end interface

  interface
    function c_strlen(a0) bind(C, name='strlen')
      import
      type(c_ptr), value :: a0
      integer(c_size_t) :: c_strlen
    end function
    function c_default_scales(a0, a1, a2, a3, a4) bind(C, name='bsm_default_scales')
      import
      type(c_ptr), value :: a0
      integer(c_int32_t), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int64_t), optional :: a4
      integer(c_int32_t) :: c_default_scales
    end function
    function c_check_linearity(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12) bind(C, &
        name='bsm_check_linearity')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      type(c_ptr), value :: a6
      integer(c_int64_t), value :: a7
      real(c_double), value :: a8
      integer(c_int64_t), value :: a9
      type(c_ptr), value :: a10
      integer(c_int64_t), value :: a11
      integer(c_int64_t), optional :: a12
      integer(c_int32_t) :: c_check_linearity
    end function
    function c_check_log_linearity(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12) bind(C, &
        name='bsm_check_log_linearity')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      type(c_ptr), value :: a6
      integer(c_int64_t), value :: a7
      real(c_double), value :: a8
      integer(c_int64_t), value :: a9
      type(c_ptr), value :: a10
      integer(c_int64_t), value :: a11
      integer(c_int64_t), optional :: a12
      integer(c_int32_t) :: c_check_log_linearity
    end function
    function c_linear_operator(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11) bind(C, name='bsm_linear_operator')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      type(c_ptr), value :: a4
      type(c_ptr), value :: a5
      integer(c_int64_t), value :: a6
      type(c_ptr), value :: a7
      integer(c_int64_t), value :: a8
      real(c_double), value :: a9
      integer(c_int64_t), value :: a10
      type(c_ptr) :: a11
      integer(c_int32_t) :: c_linear_operator
    end function
    function c_log_linear_operator(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12) bind(C, &
        name='bsm_log_linear_operator')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      type(c_ptr), value :: a4
      type(c_ptr), value :: a5
      integer(c_int64_t), value :: a6
      type(c_ptr), value :: a7
      integer(c_int64_t), value :: a8
      real(c_double), value :: a9
      integer(c_int64_t), value :: a10
      type(c_ptr), value :: a11
      type(c_ptr) :: a12
      integer(c_int32_t) :: c_log_linear_operator
    end function
    subroutine c_block_destroy(a0) bind(C, name='bsm_block_destroy')
      import
      type(c_ptr), value :: a0
    end subroutine
    function c_block_size(a0, a1, a2, a3) bind(C, name='bsm_block_size')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), optional :: a2
      integer(c_int64_t), optional :: a3
      integer(c_int32_t) :: c_block_size
    end function
    function c_block_latents(a0, a1, a2, a3, a4) bind(C, name='bsm_block_latents')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      integer(c_int64_t) :: a4
      integer(c_int32_t) :: c_block_latents
    end function
    function c_block_row_nodes(a0, a1, a2, a3, a4) bind(C, name='bsm_block_row_nodes')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      integer(c_int64_t) :: a4
      integer(c_int32_t) :: c_block_row_nodes
    end function
    function c_block_offset(a0, a1, a2, a3) bind(C, name='bsm_block_offset')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_block_offset
    end function
    function c_block_data(a0, a1, a2, a3) bind(C, name='bsm_block_data')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_block_data
    end function
    function c_block_precision(a0, a1, a2, a3) bind(C, name='bsm_block_precision')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_block_precision
    end function
    function c_block_prior(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_block_prior')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t) :: c_block_prior
    end function
    function c_block_design(a0, a1, a2, a3, a4) bind(C, name='bsm_block_design')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t), value :: a4
      integer(c_int32_t) :: c_block_design
    end function
    function c_block_apply(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_block_apply')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t) :: c_block_apply
    end function
    function c_block_apply_adjoint(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_block_apply_adjoint')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t) :: c_block_apply_adjoint
    end function
    function c_block_apply_precision(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_block_apply_precision')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t) :: c_block_apply_precision
    end function
    function c_block_mean(a0, a1, a2, a3) bind(C, name='bsm_block_mean')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_block_mean
    end function
    function c_block_variances(a0, a1, a2, a3) bind(C, name='bsm_block_variances')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_block_variances
    end function
    function c_block_covariance(a0, a1, a2, a3) bind(C, name='bsm_block_covariance')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_block_covariance
    end function
    function c_block_draws(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_block_draws')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t) :: c_block_draws
    end function
    function c_block_compress(a0, a1, a2, a3) bind(C, name='bsm_block_compress')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int32_t), value :: a2
      type(c_ptr) :: a3
      integer(c_int32_t) :: c_block_compress
    end function
    function c_compress_epoch(a0, a1, a2, a3, a4) bind(C, name='bsm_compress_epoch')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      type(c_ptr) :: a4
      integer(c_int32_t) :: c_compress_epoch
    end function
    function c_attach_evidence(a0, a1, a2, a3, a4) bind(C, name='bsm_attach_evidence')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      type(c_ptr) :: a4
      integer(c_int32_t) :: c_attach_evidence
    end function
    function c_accumulator_create(a0, a1, a2) bind(C, name='bsm_accumulator_create')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      type(c_ptr) :: a2
      integer(c_int32_t) :: c_accumulator_create
    end function
    subroutine c_accumulator_destroy(a0) bind(C, name='bsm_accumulator_destroy')
      import
      type(c_ptr), value :: a0
    end subroutine
    function c_accumulator_width(a0, a1, a2) bind(C, name='bsm_accumulator_width')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), optional :: a2
      integer(c_int32_t) :: c_accumulator_width
    end function
    function c_accumulator_add(a0, a1, a2) bind(C, name='bsm_accumulator_add')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int32_t) :: c_accumulator_add
    end function
    function c_accumulator_add_rows(a0, a1, a2, a3, a4, a5, a6) bind(C, name='bsm_accumulator_add_rows')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      type(c_ptr), value :: a3
      integer(c_int32_t), value :: a4
      type(c_ptr), value :: a5
      real(c_double), value :: a6
      integer(c_int32_t) :: c_accumulator_add_rows
    end function
    function c_accumulator_term(a0, a1, a2) bind(C, name='bsm_accumulator_term')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr) :: a2
      integer(c_int32_t) :: c_accumulator_term
    end function
    function c_sqrtinfo_save(a0, a1, a2, a3, a4) bind(C, name='bsm_sqrtinfo_save')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int64_t), optional :: a4
      integer(c_int32_t) :: c_sqrtinfo_save
    end function
    function c_sqrtinfo_load(a0, a1, a2, a3) bind(C, name='bsm_sqrtinfo_load')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      type(c_ptr) :: a3
      integer(c_int32_t) :: c_sqrtinfo_load
    end function
    function c_sqrtinfo_pack(a0, a1, a2, a3, a4) bind(C, name='bsm_sqrtinfo_pack')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int64_t), optional :: a4
      integer(c_int32_t) :: c_sqrtinfo_pack
    end function
    function c_sqrtinfo_unpack(a0, a1, a2, a3, a4) bind(C, name='bsm_sqrtinfo_unpack')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr) :: a4
      integer(c_int32_t) :: c_sqrtinfo_unpack
    end function
    function c_packed_combine(a0, a1, a2, a3) bind(C, name='bsm_packed_combine')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_packed_combine
    end function
    function c_marginal_log_density(a0, a1, a2, a3, a4) bind(C, name='bsm_marginal_log_density')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      real(c_double), optional :: a4
      integer(c_int32_t) :: c_marginal_log_density
    end function
    function c_collapse_graph(a0, a1, a2, a3, a4) bind(C, name='bsm_collapse_graph')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      type(c_ptr) :: a4
      integer(c_int32_t) :: c_collapse_graph
    end function
    function c_observed_descendants(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_observed_descendants')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      character(kind=c_char) :: a3(*)
      integer(c_int64_t), value :: a4
      integer(c_int64_t) :: a5
      integer(c_int32_t) :: c_observed_descendants
    end function
    function c_evidence_exact_names(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_evidence_exact_names')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      character(kind=c_char) :: a3(*)
      integer(c_int64_t), value :: a4
      integer(c_int64_t) :: a5
      integer(c_int32_t) :: c_evidence_exact_names
    end function
    function c_evidence_over(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_evidence_over')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      character(kind=c_char) :: a3(*)
      integer(c_int64_t), value :: a4
      integer(c_int64_t) :: a5
      integer(c_int32_t) :: c_evidence_over
    end function
    function c_graph_node_log_density(a0, a1, a2, a3, a4) bind(C, name='bsm_graph_node_log_density')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      real(c_double), optional :: a4
      integer(c_int32_t) :: c_graph_node_log_density
    end function
    function c_version() bind(C, name='bsm_version')
      import
      type(c_ptr) :: c_version
    end function
    function c_status_name(a0) bind(C, name='bsm_status_name')
      import
      integer(c_int32_t), value :: a0
      type(c_ptr) :: c_status_name
    end function
    function c_context_create(a0) bind(C, name='bsm_context_create')
      import
      type(c_ptr) :: a0
      integer(c_int32_t) :: c_context_create
    end function
    subroutine c_context_destroy(a0) bind(C, name='bsm_context_destroy')
      import
      type(c_ptr), value :: a0
    end subroutine
    function c_context_message(a0) bind(C, name='bsm_context_message')
      import
      type(c_ptr), value :: a0
      type(c_ptr) :: c_context_message
    end function
    function c_context_reason(a0) bind(C, name='bsm_context_reason')
      import
      type(c_ptr), value :: a0
      type(c_ptr) :: c_context_reason
    end function
    function c_context_node(a0) bind(C, name='bsm_context_node')
      import
      type(c_ptr), value :: a0
      type(c_ptr) :: c_context_node
    end function
    function c_context_set_option(a0, a1, a2) bind(C, name='bsm_context_set_option')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      real(c_double), value :: a2
      integer(c_int32_t) :: c_context_set_option
    end function
    function c_context_get_option(a0, a1, a2) bind(C, name='bsm_context_get_option')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      real(c_double), optional :: a2
      integer(c_int32_t) :: c_context_get_option
    end function
    function c_require_size(a0, a1, a2, a3) bind(C, name='bsm_require_size')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      integer(c_int64_t), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_require_size
    end function
    function c_context_set_logger(a0, a1, a2, a3) bind(C, name='bsm_context_set_logger')
      import
      type(c_ptr), value :: a0
      integer(c_int32_t), value :: a1
      type(c_funptr), value :: a2
      type(c_ptr), value :: a3
      integer(c_int32_t) :: c_context_set_logger
    end function
    function c_discrete_latents(a0, a1, a2, a3, a4) bind(C, name='bsm_discrete_latents')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      integer(c_int64_t) :: a4
      integer(c_int32_t) :: c_discrete_latents
    end function
    function c_enumeration_states(a0, a1, a2, a3) bind(C, name='bsm_enumeration_states')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), optional :: a2
      real(c_double), optional :: a3
      integer(c_int32_t) :: c_enumeration_states
    end function
    function c_largest_table(a0, a1, a2, a3) bind(C, name='bsm_largest_table')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), optional :: a2
      real(c_double), optional :: a3
      integer(c_int32_t) :: c_largest_table
    end function
    function c_sum_discrete(a0, a1, a2, a3) bind(C, name='bsm_sum_discrete')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      type(c_ptr) :: a3
      integer(c_int32_t) :: c_sum_discrete
    end function
    function c_marginal_log_likelihood(a0, a1, a2, a3, a4) bind(C, name='bsm_marginal_log_likelihood')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      real(c_double), optional :: a4
      integer(c_int32_t) :: c_marginal_log_likelihood
    end function
    function c_posterior_marginals(a0, a1, a2, a3, a4) bind(C, name='bsm_posterior_marginals')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int32_t) :: c_posterior_marginals
    end function
    function c_most_probable(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_most_probable')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      real(c_double), optional :: a5
      integer(c_int32_t) :: c_most_probable
    end function
    function c_discrete_draws(a0, a1, a2, a3, a4, a5, a6) bind(C, name='bsm_discrete_draws')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int64_t), value :: a5
      type(c_ptr), value :: a6
      integer(c_int32_t) :: c_discrete_draws
    end function
    function c_enumerate(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_enumerate')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      real(c_double), optional :: a5
      integer(c_int32_t) :: c_enumerate
    end function
    function c_register_function(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9) bind(C, name='bsm_register_function')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      type(c_funptr), value :: a2
      type(c_funptr), value :: a3
      type(c_funptr), value :: a4
      type(c_ptr), value :: a5
      type(c_funptr), value :: a6
      integer(c_int32_t), value :: a7
      integer(c_int32_t), value :: a8
      integer(c_int32_t), value :: a9
      integer(c_int32_t) :: c_register_function
    end function
    function c_graph_create(a0, a1, a2, a3) bind(C, name='bsm_graph_create')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      type(c_ptr), value :: a2
      type(c_ptr) :: a3
      integer(c_int32_t) :: c_graph_create
    end function
    function c_graph_with_data(a0, a1, a2, a3) bind(C, name='bsm_graph_with_data')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      type(c_ptr) :: a3
      integer(c_int32_t) :: c_graph_with_data
    end function
    subroutine c_graph_destroy(a0) bind(C, name='bsm_graph_destroy')
      import
      type(c_ptr), value :: a0
    end subroutine
    function c_graph_node_count(a0, a1, a2) bind(C, name='bsm_graph_node_count')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), optional :: a2
      integer(c_int32_t) :: c_graph_node_count
    end function
    function c_graph_node_name(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_graph_node_name')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      character(kind=c_char) :: a3(*)
      integer(c_int64_t), value :: a4
      integer(c_int64_t) :: a5
      integer(c_int32_t) :: c_graph_node_name
    end function
    function c_graph_node_kind(a0, a1, a2, a3) bind(C, name='bsm_graph_node_kind')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int32_t), optional :: a3
      integer(c_int32_t) :: c_graph_node_kind
    end function
    function c_graph_node_shape(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_graph_node_shape')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int32_t), optional :: a5
      integer(c_int32_t) :: c_graph_node_shape
    end function
    function c_graph_node_place(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_graph_node_place')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int32_t), value :: a3
      integer(c_int64_t), optional :: a4
      integer(c_int64_t), optional :: a5
      integer(c_int32_t) :: c_graph_node_place
    end function
    function c_graph_size(a0, a1, a2, a3) bind(C, name='bsm_graph_size')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int32_t), value :: a2
      integer(c_int64_t), optional :: a3
      integer(c_int32_t) :: c_graph_size
    end function
    function c_graph_node_value(a0, a1, a2, a3, a4, a5, a6) bind(C, name='bsm_graph_node_value')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t), value :: a6
      integer(c_int32_t) :: c_graph_node_value
    end function
    function c_graph_text(a0, a1, a2, a3, a4) bind(C, name='bsm_graph_text')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      integer(c_int64_t) :: a4
      integer(c_int32_t) :: c_graph_text
    end function
    function c_graph_unconstrain(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_graph_unconstrain')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t) :: c_graph_unconstrain
    end function
    function c_graph_constrain(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_graph_constrain')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t) :: c_graph_constrain
    end function
    function c_graph_ravel(a0, a1, a2, a3, a4) bind(C, name='bsm_graph_ravel')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int32_t) :: c_graph_ravel
    end function
    function c_graph_unravel(a0, a1, a2, a3, a4) bind(C, name='bsm_graph_unravel')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int32_t) :: c_graph_unravel
    end function
    function c_log_joint(a0, a1, a2, a3) bind(C, name='bsm_log_joint')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      real(c_double), optional :: a3
      integer(c_int32_t) :: c_log_joint
    end function
    function c_evaluator_create(a0, a1, a2, a3) bind(C, name='bsm_evaluator_create')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int32_t), value :: a2
      type(c_ptr) :: a3
      integer(c_int32_t) :: c_evaluator_create
    end function
    subroutine c_evaluator_destroy(a0) bind(C, name='bsm_evaluator_destroy')
      import
      type(c_ptr), value :: a0
    end subroutine
    function c_evaluator_log_density(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_evaluator_log_density')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      real(c_double), optional :: a4
      type(c_ptr), value :: a5
      integer(c_int32_t) :: c_evaluator_log_density
    end function
    function c_context_set_progress(a0, a1, a2) bind(C, name='bsm_context_set_progress')
      import
      type(c_ptr), value :: a0
      type(c_funptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int32_t) :: c_context_set_progress
    end function
    function c_reduce(a0, a1, a2, a3, a4) bind(C, name='bsm_reduce')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int32_t), value :: a3
      type(c_ptr) :: a4
      integer(c_int32_t) :: c_reduce
    end function
    function c_graph_report(a0, a1, a2, a3, a4) bind(C, name='bsm_graph_report')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      integer(c_int64_t) :: a4
      integer(c_int32_t) :: c_graph_report
    end function
    function c_graph_latent_fate(a0, a1, a2, a3) bind(C, name='bsm_graph_latent_fate')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int32_t), optional :: a3
      integer(c_int32_t) :: c_graph_latent_fate
    end function
    function c_log_evidence(a0, a1, a2, a3) bind(C, name='bsm_log_evidence')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      real(c_double), optional :: a2
      integer(c_int32_t), optional :: a3
      integer(c_int32_t) :: c_log_evidence
    end function
    function c_evaluator_hessian(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_evaluator_hessian')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t) :: c_evaluator_hessian
    end function
    function c_optimise(a0, a1, a2, a3, a4) bind(C, name='bsm_optimise')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int32_t), value :: a3
      type(c_ptr) :: a4
      integer(c_int32_t) :: c_optimise
    end function
    subroutine c_fit_destroy(a0) bind(C, name='bsm_fit_destroy')
      import
      type(c_ptr), value :: a0
    end subroutine
    function c_fit_result(a0, a1, a2, a3, a4) bind(C, name='bsm_fit_result')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      real(c_double), optional :: a2
      integer(c_int32_t), optional :: a3
      integer(c_int64_t), optional :: a4
      integer(c_int32_t) :: c_fit_result
    end function
    function c_fit_estimates(a0, a1, a2) bind(C, name='bsm_fit_estimates')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int32_t) :: c_fit_estimates
    end function
    function c_fit_standard_errors(a0, a1, a2) bind(C, name='bsm_fit_standard_errors')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int32_t) :: c_fit_standard_errors
    end function
    function c_fit_covariance(a0, a1, a2, a3) bind(C, name='bsm_fit_covariance')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_fit_covariance
    end function
    function c_log_space(a0, a1, a2, a3) bind(C, name='bsm_log_space')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr) :: a2
      real(c_double), optional :: a3
      integer(c_int32_t) :: c_log_space
    end function
    function c_log_space_kind(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_log_space_kind')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      character(kind=c_char) :: a3(*)
      integer(c_int64_t), value :: a4
      integer(c_int64_t) :: a5
      integer(c_int32_t) :: c_log_space_kind
    end function
    function c_log_space_skipped_reason(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_log_space_skipped_reason')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      character(kind=c_char) :: a3(*)
      integer(c_int64_t), value :: a4
      integer(c_int64_t) :: a5
      integer(c_int32_t) :: c_log_space_skipped_reason
    end function
    function c_log_space_skipped_why(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_log_space_skipped_why')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      character(kind=c_char) :: a3(*)
      integer(c_int64_t), value :: a4
      integer(c_int64_t) :: a5
      integer(c_int32_t) :: c_log_space_skipped_why
    end function
    function c_log_space_fractional(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_log_space_fractional')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int32_t), value :: a5
      integer(c_int32_t) :: c_log_space_fractional
    end function
    function c_log_space_jacobian(a0, a1, a2) bind(C, name='bsm_log_space_jacobian')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      real(c_double), optional :: a2
      integer(c_int32_t) :: c_log_space_jacobian
    end function
    function c_graph_is_first_order(a0, a1, a2) bind(C, name='bsm_graph_is_first_order')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int32_t), optional :: a2
      integer(c_int32_t) :: c_graph_is_first_order
    end function
    function c_multiplicative_log_data(a0, a1, a2, a3, a4, a5, a6, a7, a8) bind(C, name='bsm_multiplicative_log_data')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      type(c_ptr), value :: a5
      integer(c_int64_t), value :: a6
      type(c_ptr), value :: a7
      integer(c_int64_t), value :: a8
      integer(c_int32_t) :: c_multiplicative_log_data
    end function
    function c_sample(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_sample')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      type(c_ptr) :: a5
      integer(c_int32_t) :: c_sample
    end function
    function c_infer(a0, a1, a2, a3, a4) bind(C, name='bsm_infer')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      type(c_ptr) :: a4
      integer(c_int32_t) :: c_infer
    end function
    subroutine c_posterior_destroy(a0) bind(C, name='bsm_posterior_destroy')
      import
      type(c_ptr), value :: a0
    end subroutine
    function c_posterior_names(a0, a1, a2, a3, a4) bind(C, name='bsm_posterior_names')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      integer(c_int64_t) :: a4
      integer(c_int32_t) :: c_posterior_names
    end function
    function c_posterior_shape(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_posterior_shape')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int32_t), optional :: a5
      integer(c_int32_t) :: c_posterior_shape
    end function
    function c_posterior_chains(a0, a1, a2) bind(C, name='bsm_posterior_chains')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), optional :: a2
      integer(c_int32_t) :: c_posterior_chains
    end function
    function c_posterior_draw_count(a0, a1, a2, a3) bind(C, name='bsm_posterior_draw_count')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      integer(c_int64_t), optional :: a3
      integer(c_int32_t) :: c_posterior_draw_count
    end function
    function c_posterior_draws(a0, a1, a2, a3, a4, a5, a6) bind(C, name='bsm_posterior_draws')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t), value :: a6
      integer(c_int32_t) :: c_posterior_draws
    end function
    function c_posterior_summary(a0, a1, a2, a3, a4, a5, a6) bind(C, name='bsm_posterior_summary')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      character(kind=c_char) :: a3(*)
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t), value :: a6
      integer(c_int32_t) :: c_posterior_summary
    end function
    function c_posterior_quantile(a0, a1, a2, a3, a4, a5, a6) bind(C, name='bsm_posterior_quantile')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      real(c_double), value :: a3
      type(c_ptr), value :: a4
      integer(c_int64_t), value :: a5
      integer(c_int32_t), value :: a6
      integer(c_int32_t) :: c_posterior_quantile
    end function
    function c_posterior_diagnostics(a0, a1, a2, a3, a4) bind(C, name='bsm_posterior_diagnostics')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int32_t), optional :: a2
      integer(c_int64_t), optional :: a3
      integer(c_int32_t), optional :: a4
      integer(c_int32_t) :: c_posterior_diagnostics
    end function
    function c_posterior_table(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_posterior_table')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      character(kind=c_char) :: a3(*)
      integer(c_int64_t), value :: a4
      integer(c_int64_t) :: a5
      integer(c_int32_t) :: c_posterior_table
    end function
    function c_posterior_write_csv(a0, a1, a2, a3) bind(C, name='bsm_posterior_write_csv')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      character(kind=c_char) :: a3(*)
      integer(c_int32_t) :: c_posterior_write_csv
    end function
    function c_sqrtinfo_create(a0, a1, a2, a3, a4, a5, a6, a7) bind(C, name='bsm_sqrtinfo_create')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      integer(c_int64_t), value :: a2
      type(c_ptr), value :: a3
      integer(c_int32_t), value :: a4
      type(c_ptr), value :: a5
      real(c_double), value :: a6
      type(c_ptr) :: a7
      integer(c_int32_t) :: c_sqrtinfo_create
    end function
    function c_sqrtinfo_null(a0, a1, a2) bind(C, name='bsm_sqrtinfo_null')
      import
      type(c_ptr), value :: a0
      character(kind=c_char) :: a1(*)
      type(c_ptr) :: a2
      integer(c_int32_t) :: c_sqrtinfo_null
    end function
    subroutine c_sqrtinfo_destroy(a0) bind(C, name='bsm_sqrtinfo_destroy')
      import
      type(c_ptr), value :: a0
    end subroutine
    function c_sqrtinfo_width(a0, a1, a2) bind(C, name='bsm_sqrtinfo_width')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), optional :: a2
      integer(c_int32_t) :: c_sqrtinfo_width
    end function
    function c_sqrtinfo_rows(a0, a1, a2) bind(C, name='bsm_sqrtinfo_rows')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), optional :: a2
      integer(c_int32_t) :: c_sqrtinfo_rows
    end function
    function c_sqrtinfo_names(a0, a1, a2, a3, a4) bind(C, name='bsm_sqrtinfo_names')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      integer(c_int64_t) :: a4
      integer(c_int32_t) :: c_sqrtinfo_names
    end function
    function c_sqrtinfo_latents(a0, a1, a2, a3, a4) bind(C, name='bsm_sqrtinfo_latents')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      integer(c_int64_t) :: a4
      integer(c_int32_t) :: c_sqrtinfo_latents
    end function
    function c_sqrtinfo_shape(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_sqrtinfo_shape')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int32_t), optional :: a5
      integer(c_int32_t) :: c_sqrtinfo_shape
    end function
    function c_sqrtinfo_factor(a0, a1, a2, a3, a4) bind(C, name='bsm_sqrtinfo_factor')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t), value :: a4
      integer(c_int32_t) :: c_sqrtinfo_factor
    end function
    function c_sqrtinfo_target(a0, a1, a2, a3) bind(C, name='bsm_sqrtinfo_target')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_sqrtinfo_target
    end function
    function c_sqrtinfo_offset(a0, a1, a2) bind(C, name='bsm_sqrtinfo_offset')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      real(c_double), optional :: a2
      integer(c_int32_t) :: c_sqrtinfo_offset
    end function
    function c_sqrtinfo_ravel(a0, a1, a2, a3, a4) bind(C, name='bsm_sqrtinfo_ravel')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int32_t) :: c_sqrtinfo_ravel
    end function
    function c_sqrtinfo_log_prob(a0, a1, a2, a3) bind(C, name='bsm_sqrtinfo_log_prob')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      real(c_double), optional :: a3
      integer(c_int32_t) :: c_sqrtinfo_log_prob
    end function
    function c_sqrtinfo_information(a0, a1, a2, a3) bind(C, name='bsm_sqrtinfo_information')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_sqrtinfo_information
    end function
    function c_sqrtinfo_mean(a0, a1, a2, a3) bind(C, name='bsm_sqrtinfo_mean')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_sqrtinfo_mean
    end function
    function c_sqrtinfo_covariance(a0, a1, a2, a3) bind(C, name='bsm_sqrtinfo_covariance')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t) :: c_sqrtinfo_covariance
    end function
    function c_sqrtinfo_combine(a0, a1, a2, a3) bind(C, name='bsm_sqrtinfo_combine')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      type(c_ptr), value :: a2
      type(c_ptr) :: a3
      integer(c_int32_t) :: c_sqrtinfo_combine
    end function
    function c_sqrtinfo_marginalise(a0, a1, a2, a3) bind(C, name='bsm_sqrtinfo_marginalise')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr) :: a3
      integer(c_int32_t) :: c_sqrtinfo_marginalise
    end function
    function c_marginalise_arrays(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14) bind(C, &
        name='bsm_marginalise_arrays')
      import
      type(c_ptr), value :: a0
      integer(c_int64_t), value :: a1
      integer(c_int64_t), value :: a2
      type(c_ptr), value :: a3
      integer(c_int32_t), value :: a4
      type(c_ptr), value :: a5
      real(c_double), value :: a6
      integer(c_int64_t), value :: a7
      type(c_ptr), value :: a8
      integer(c_int64_t), value :: a9
      type(c_ptr), value :: a10
      integer(c_int64_t), value :: a11
      real(c_double), optional :: a12
      type(c_ptr), value :: a13
      integer(c_int64_t), value :: a14
      integer(c_int32_t) :: c_marginalise_arrays
    end function
    function c_marginalise_arrays_pullback(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13) bind(C, &
        name='bsm_marginalise_arrays_pullback')
      import
      type(c_ptr), value :: a0
      integer(c_int64_t), value :: a1
      integer(c_int64_t), value :: a2
      type(c_ptr), value :: a3
      integer(c_int32_t), value :: a4
      type(c_ptr), value :: a5
      integer(c_int64_t), value :: a6
      type(c_ptr), value :: a7
      type(c_ptr), value :: a8
      real(c_double), value :: a9
      type(c_ptr), value :: a10
      integer(c_int64_t), value :: a11
      type(c_ptr), value :: a12
      integer(c_int64_t), value :: a13
      integer(c_int32_t) :: c_marginalise_arrays_pullback
    end function
    function c_pivots_are_finite(a0, a1, a2, a3) bind(C, name='bsm_pivots_are_finite')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      integer(c_int32_t), optional :: a3
      integer(c_int32_t) :: c_pivots_are_finite
    end function
    function c_pivots_constrain_block(a0, a1, a2, a3, a4) bind(C, name='bsm_pivots_constrain_block')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      integer(c_int64_t), value :: a2
      integer(c_int64_t), value :: a3
      integer(c_int32_t), optional :: a4
      integer(c_int32_t) :: c_pivots_constrain_block
    end function
    function c_values_create(a0, a1) bind(C, name='bsm_values_create')
      import
      type(c_ptr), value :: a0
      type(c_ptr) :: a1
      integer(c_int32_t) :: c_values_create
    end function
    subroutine c_values_destroy(a0) bind(C, name='bsm_values_destroy')
      import
      type(c_ptr), value :: a0
    end subroutine
    function c_values_set(a0, a1, a2, a3, a4, a5, a6) bind(C, name='bsm_values_set')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int32_t), value :: a4
      integer(c_int64_t) :: a5(*)
      integer(c_int32_t), value :: a6
      integer(c_int32_t) :: c_values_set
    end function
    function c_values_set_scalar(a0, a1, a2, a3) bind(C, name='bsm_values_set_scalar')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      real(c_double), value :: a3
      integer(c_int32_t) :: c_values_set_scalar
    end function
    function c_values_set_vector(a0, a1, a2, a3, a4) bind(C, name='bsm_values_set_vector')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int32_t) :: c_values_set_vector
    end function
    function c_values_set_indices(a0, a1, a2, a3, a4, a5, a6, a7) bind(C, name='bsm_values_set_indices')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int32_t), value :: a4
      integer(c_int64_t) :: a5(*)
      integer(c_int32_t), value :: a6
      integer(c_int32_t), value :: a7
      integer(c_int32_t) :: c_values_set_indices
    end function
    function c_values_set_counts(a0, a1, a2, a3, a4, a5, a6) bind(C, name='bsm_values_set_counts')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int32_t), value :: a4
      integer(c_int64_t) :: a5(*)
      integer(c_int32_t), value :: a6
      integer(c_int32_t) :: c_values_set_counts
    end function
    function c_values_get(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_values_get')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int32_t), value :: a5
      integer(c_int32_t) :: c_values_get
    end function
    function c_values_shape(a0, a1, a2, a3, a4, a5) bind(C, name='bsm_values_shape')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      type(c_ptr), value :: a3
      integer(c_int64_t), value :: a4
      integer(c_int32_t), optional :: a5
      integer(c_int32_t) :: c_values_shape
    end function
    function c_values_names(a0, a1, a2, a3, a4) bind(C, name='bsm_values_names')
      import
      type(c_ptr), value :: a0
      type(c_ptr), value :: a1
      character(kind=c_char) :: a2(*)
      integer(c_int64_t), value :: a3
      integer(c_int64_t) :: a4
      integer(c_int32_t) :: c_values_names
    end function
  end interface

contains

  function c_string(text) result(string)
    character(*), intent(in), optional :: text
    character(:, c_char), allocatable :: string
    string = c_null_char
    if (present(text)) string = trim(text) // c_null_char
  end function

  function from_c(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_strlen(address)])
    allocate(character(size(letters)) :: text)
    text = transfer(letters, text)
  end function

  function address_of(array) result(address)
    type(*), intent(in), optional, target :: array(..)
    type(c_ptr) :: address
    address = c_null_ptr
    if (present(array)) address = c_loc(array)
  end function

  function count_of(array) result(elements)
    type(*), intent(in), optional :: array(..)
    integer(c_int64_t) :: elements
    elements = 0
    if (present(array)) elements = size(array, kind=c_int64_t)
  end function

  function width_of(context, latents, columns) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: latents
    integer(c_int64_t), intent(out) :: columns
    integer(c_int32_t) :: status
    type(bsm_sqrtinfo) :: info
    columns = 0
    status = c_sqrtinfo_create(context%handle, c_string(latents), 0_c_int64_t, c_null_ptr, 0, c_null_ptr, &
      0d0, info%handle)
    if (status == BSM_OK) status = bsm_sqrtinfo_width(context, info, columns)
    call bsm_sqrtinfo_destroy(info)
  end function

  function bsm_default_scales(context, in_log_space, out, count) result(status)
    type(bsm_context), intent(in) :: context
    integer(c_int32_t), intent(in) :: in_log_space
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int64_t), intent(out) :: count
    integer(c_int32_t) :: status
    status = c_default_scales(context%handle, in_log_space, address_of(out), count_of(out), count)
  end function

  function bsm_check_linearity_32(context, graph, names, at, points, scales, rtol, seed, departures, count) &
      result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: names
    type(bsm_values), intent(in), optional :: at
    type(c_ptr) :: c_at
    type(bsm_values), intent(in), contiguous, target, optional :: points(..)
    real(c_double), intent(in), contiguous, target, optional :: scales(..)
    real(c_double), intent(in) :: rtol
    integer(c_int32_t), intent(in) :: seed
    real(c_double), intent(inout), contiguous, target, optional :: departures(..)
    integer(c_int64_t), intent(out), optional :: count
    integer(c_int32_t) :: status
    c_at = c_null_ptr
    if (present(at)) c_at = at%handle
    status = c_check_linearity(context%handle, graph%handle, c_string(names), c_at, address_of(points), &
        count_of(points), address_of(scales), count_of(scales), rtol, int(seed, c_int64_t), address_of(departures), &
        count_of(departures), count)
  end function

  function bsm_check_linearity_64(context, graph, names, at, points, scales, rtol, seed, departures, count) &
      result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: names
    type(bsm_values), intent(in), optional :: at
    type(c_ptr) :: c_at
    type(bsm_values), intent(in), contiguous, target, optional :: points(..)
    real(c_double), intent(in), contiguous, target, optional :: scales(..)
    real(c_double), intent(in) :: rtol
    integer(c_int64_t), intent(in) :: seed
    real(c_double), intent(inout), contiguous, target, optional :: departures(..)
    integer(c_int64_t), intent(out), optional :: count
    integer(c_int32_t) :: status
    c_at = c_null_ptr
    if (present(at)) c_at = at%handle
    status = c_check_linearity(context%handle, graph%handle, c_string(names), c_at, address_of(points), &
        count_of(points), address_of(scales), count_of(scales), rtol, seed, address_of(departures), &
        count_of(departures), count)
  end function

  function bsm_check_log_linearity_32(context, graph, names, at, points, scales, rtol, seed, departures, count) &
      result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: names
    type(bsm_values), intent(in), optional :: at
    type(c_ptr) :: c_at
    type(bsm_values), intent(in), contiguous, target, optional :: points(..)
    real(c_double), intent(in), contiguous, target, optional :: scales(..)
    real(c_double), intent(in) :: rtol
    integer(c_int32_t), intent(in) :: seed
    real(c_double), intent(inout), contiguous, target, optional :: departures(..)
    integer(c_int64_t), intent(out), optional :: count
    integer(c_int32_t) :: status
    c_at = c_null_ptr
    if (present(at)) c_at = at%handle
    status = c_check_log_linearity(context%handle, graph%handle, c_string(names), c_at, address_of(points), &
        count_of(points), address_of(scales), count_of(scales), rtol, int(seed, c_int64_t), address_of(departures), &
        count_of(departures), count)
  end function

  function bsm_check_log_linearity_64(context, graph, names, at, points, scales, rtol, seed, departures, count) &
      result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: names
    type(bsm_values), intent(in), optional :: at
    type(c_ptr) :: c_at
    type(bsm_values), intent(in), contiguous, target, optional :: points(..)
    real(c_double), intent(in), contiguous, target, optional :: scales(..)
    real(c_double), intent(in) :: rtol
    integer(c_int64_t), intent(in) :: seed
    real(c_double), intent(inout), contiguous, target, optional :: departures(..)
    integer(c_int64_t), intent(out), optional :: count
    integer(c_int32_t) :: status
    c_at = c_null_ptr
    if (present(at)) c_at = at%handle
    status = c_check_log_linearity(context%handle, graph%handle, c_string(names), c_at, address_of(points), &
        count_of(points), address_of(scales), count_of(scales), rtol, seed, address_of(departures), &
        count_of(departures), count)
  end function

  function bsm_linear_operator_32(context, graph, names, at, nuts_names, points, scales, rtol, seed, out) &
      result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: names
    type(bsm_values), intent(in), optional :: at
    type(c_ptr) :: c_at
    character(*), intent(in), optional :: nuts_names
    character(:, c_char), allocatable, target :: nuts_names_string
    type(c_ptr) :: c_nuts_names
    type(bsm_values), intent(in), contiguous, target, optional :: points(..)
    real(c_double), intent(in), contiguous, target, optional :: scales(..)
    real(c_double), intent(in) :: rtol
    integer(c_int32_t), intent(in) :: seed
    type(bsm_block), intent(out), target :: out
    integer(c_int32_t) :: status
    c_at = c_null_ptr
    if (present(at)) c_at = at%handle
    nuts_names_string = c_string(nuts_names)
    c_nuts_names = c_null_ptr
    if (present(nuts_names)) c_nuts_names = c_loc(nuts_names_string)
    status = c_linear_operator(context%handle, graph%handle, c_string(names), c_at, c_nuts_names, address_of(points), &
        count_of(points), address_of(scales), count_of(scales), rtol, int(seed, c_int64_t), out%handle)
  end function

  function bsm_linear_operator_64(context, graph, names, at, nuts_names, points, scales, rtol, seed, out) &
      result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: names
    type(bsm_values), intent(in), optional :: at
    type(c_ptr) :: c_at
    character(*), intent(in), optional :: nuts_names
    character(:, c_char), allocatable, target :: nuts_names_string
    type(c_ptr) :: c_nuts_names
    type(bsm_values), intent(in), contiguous, target, optional :: points(..)
    real(c_double), intent(in), contiguous, target, optional :: scales(..)
    real(c_double), intent(in) :: rtol
    integer(c_int64_t), intent(in) :: seed
    type(bsm_block), intent(out), target :: out
    integer(c_int32_t) :: status
    c_at = c_null_ptr
    if (present(at)) c_at = at%handle
    nuts_names_string = c_string(nuts_names)
    c_nuts_names = c_null_ptr
    if (present(nuts_names)) c_nuts_names = c_loc(nuts_names_string)
    status = c_linear_operator(context%handle, graph%handle, c_string(names), c_at, c_nuts_names, address_of(points), &
        count_of(points), address_of(scales), count_of(scales), rtol, seed, out%handle)
  end function

  function bsm_log_linear_operator_32(context, graph, names, at, nuts_names, points, scales, rtol, seed, log_graph, &
      out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: names
    type(bsm_values), intent(in), optional :: at
    type(c_ptr) :: c_at
    character(*), intent(in), optional :: nuts_names
    character(:, c_char), allocatable, target :: nuts_names_string
    type(c_ptr) :: c_nuts_names
    type(bsm_values), intent(in), contiguous, target, optional :: points(..)
    real(c_double), intent(in), contiguous, target, optional :: scales(..)
    real(c_double), intent(in) :: rtol
    integer(c_int32_t), intent(in) :: seed
    type(bsm_graph), intent(out), target, optional :: log_graph
    type(c_ptr) :: c_log_graph
    type(bsm_block), intent(out), target :: out
    integer(c_int32_t) :: status
    c_at = c_null_ptr
    if (present(at)) c_at = at%handle
    nuts_names_string = c_string(nuts_names)
    c_nuts_names = c_null_ptr
    if (present(nuts_names)) c_nuts_names = c_loc(nuts_names_string)
    c_log_graph = c_null_ptr
    if (present(log_graph)) c_log_graph = c_loc(log_graph%handle)
    status = c_log_linear_operator(context%handle, graph%handle, c_string(names), c_at, c_nuts_names, &
        address_of(points), count_of(points), address_of(scales), count_of(scales), rtol, int(seed, c_int64_t), &
        c_log_graph, out%handle)
  end function

  function bsm_log_linear_operator_64(context, graph, names, at, nuts_names, points, scales, rtol, seed, log_graph, &
      out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: names
    type(bsm_values), intent(in), optional :: at
    type(c_ptr) :: c_at
    character(*), intent(in), optional :: nuts_names
    character(:, c_char), allocatable, target :: nuts_names_string
    type(c_ptr) :: c_nuts_names
    type(bsm_values), intent(in), contiguous, target, optional :: points(..)
    real(c_double), intent(in), contiguous, target, optional :: scales(..)
    real(c_double), intent(in) :: rtol
    integer(c_int64_t), intent(in) :: seed
    type(bsm_graph), intent(out), target, optional :: log_graph
    type(c_ptr) :: c_log_graph
    type(bsm_block), intent(out), target :: out
    integer(c_int32_t) :: status
    c_at = c_null_ptr
    if (present(at)) c_at = at%handle
    nuts_names_string = c_string(nuts_names)
    c_nuts_names = c_null_ptr
    if (present(nuts_names)) c_nuts_names = c_loc(nuts_names_string)
    c_log_graph = c_null_ptr
    if (present(log_graph)) c_log_graph = c_loc(log_graph%handle)
    status = c_log_linear_operator(context%handle, graph%handle, c_string(names), c_at, c_nuts_names, &
        address_of(points), count_of(points), address_of(scales), count_of(scales), rtol, seed, c_log_graph, &
        out%handle)
  end function

  subroutine bsm_block_destroy(block)
    type(bsm_block), intent(inout) :: block
    call c_block_destroy(block%handle)
    block%handle = c_null_ptr
  end subroutine

  function bsm_block_size(context, block, rows, width) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    integer(c_int64_t), intent(out) :: rows
    integer(c_int64_t), intent(out) :: width
    integer(c_int32_t) :: status
    status = c_block_size(context%handle, block%handle, rows, width)
  end function

  function bsm_block_latents(context, block, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_block_latents(context%handle, block%handle, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_block_row_nodes(context, block, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_block_row_nodes(context%handle, block%handle, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_block_offset(context, block, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_offset(context%handle, block%handle, address_of(out), count_of(out))
  end function

  function bsm_block_data(context, block, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_data(context%handle, block%handle, address_of(out), count_of(out))
  end function

  function bsm_block_precision(context, block, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_precision(context%handle, block%handle, address_of(out), count_of(out))
  end function

  function bsm_block_prior(context, block, mean, scale) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: mean(..)
    real(c_double), intent(inout), contiguous, target :: scale(..)
    integer(c_int32_t) :: status
    status = c_block_prior(context%handle, block%handle, address_of(mean), count_of(mean), address_of(scale), &
        count_of(scale))
  end function

  function bsm_block_design(context, block, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_design(context%handle, block%handle, address_of(out), count_of(out), BSM_COLUMN_MAJOR)
  end function

  function bsm_block_apply(context, block, vector, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(in), contiguous, target :: vector(..)
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_apply(context%handle, block%handle, address_of(vector), count_of(vector), address_of(out), &
        count_of(out))
  end function

  function bsm_block_apply_adjoint(context, block, vector, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(in), contiguous, target :: vector(..)
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_apply_adjoint(context%handle, block%handle, address_of(vector), count_of(vector), &
        address_of(out), count_of(out))
  end function

  function bsm_block_apply_precision(context, block, vector, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(in), contiguous, target :: vector(..)
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_apply_precision(context%handle, block%handle, address_of(vector), count_of(vector), &
        address_of(out), count_of(out))
  end function

  function bsm_block_mean(context, block, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_mean(context%handle, block%handle, address_of(out), count_of(out))
  end function

  function bsm_block_variances(context, block, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_variances(context%handle, block%handle, address_of(out), count_of(out))
  end function

  function bsm_block_covariance(context, block, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_covariance(context%handle, block%handle, address_of(out), count_of(out))
  end function

  function bsm_block_draws_32(context, block, seed, count, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    integer(c_int32_t), intent(in) :: seed
    integer(c_int32_t), intent(in) :: count
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_draws(context%handle, block%handle, int(seed, c_int64_t), int(count, c_int64_t), address_of(out), &
        count_of(out))
  end function

  function bsm_block_draws_64(context, block, seed, count, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    integer(c_int64_t), intent(in) :: seed
    integer(c_int64_t), intent(in) :: count
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_block_draws(context%handle, block%handle, seed, count, address_of(out), count_of(out))
  end function

  function bsm_block_compress(context, block, with_priors, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_block), intent(in) :: block
    integer(c_int32_t), intent(in) :: with_priors
    type(bsm_sqrtinfo), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_block_compress(context%handle, block%handle, with_priors, out%handle)
  end function

  function bsm_compress_epoch(context, graph, global_names, at, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: global_names
    type(bsm_values), intent(in), optional :: at
    type(c_ptr) :: c_at
    type(bsm_sqrtinfo), intent(out), target :: out
    integer(c_int32_t) :: status
    c_at = c_null_ptr
    if (present(at)) c_at = at%handle
    status = c_compress_epoch(context%handle, graph%handle, c_string(global_names), c_at, out%handle)
  end function

  function bsm_attach_evidence(context, graph, name, info, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    type(bsm_sqrtinfo), intent(in) :: info
    type(bsm_graph), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_attach_evidence(context%handle, graph%handle, c_string(name), info%handle, out%handle)
  end function

  function bsm_accumulator_create(context, latents, out) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: latents
    type(bsm_accumulator), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_accumulator_create(context%handle, c_string(latents), out%handle)
  end function

  subroutine bsm_accumulator_destroy(accumulator)
    type(bsm_accumulator), intent(inout) :: accumulator
    call c_accumulator_destroy(accumulator%handle)
    accumulator%handle = c_null_ptr
  end subroutine

  function bsm_accumulator_width(context, accumulator, width) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_accumulator), intent(in) :: accumulator
    integer(c_int64_t), intent(out) :: width
    integer(c_int32_t) :: status
    status = c_accumulator_width(context%handle, accumulator%handle, width)
  end function

  function bsm_accumulator_add(context, accumulator, info) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_accumulator), intent(in) :: accumulator
    type(bsm_sqrtinfo), intent(in) :: info
    integer(c_int32_t) :: status
    status = c_accumulator_add(context%handle, accumulator%handle, info%handle)
  end function

  function bsm_accumulator_add_rows(context, accumulator, factor, target, offset) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_accumulator), intent(in) :: accumulator
    real(c_double), intent(in), contiguous, target :: factor(:, :)
    real(c_double), intent(in), contiguous, target :: target(..)
    real(c_double), intent(in) :: offset
    integer(c_int32_t) :: status
    integer(c_int64_t) :: columns
    status = bsm_accumulator_width(context, accumulator, columns)
    if (status == BSM_OK) status = bsm_require_size(context, 'factor', count_of(factor), count_of(target) * columns)
    if (status /= BSM_OK) return
    status = c_accumulator_add_rows(context%handle, accumulator%handle, count_of(target), address_of(factor), &
        BSM_COLUMN_MAJOR, address_of(target), offset)
  end function

  function bsm_accumulator_term(context, accumulator, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_accumulator), intent(in) :: accumulator
    type(bsm_sqrtinfo), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_accumulator_term(context%handle, accumulator%handle, out%handle)
  end function

  function bsm_sqrtinfo_save(context, info, bytes, size) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    integer(c_int8_t), intent(inout), contiguous, target :: bytes(..)
    integer(c_int64_t), intent(out) :: size
    integer(c_int32_t) :: status
    status = c_sqrtinfo_save(context%handle, info%handle, address_of(bytes), count_of(bytes), size)
  end function

  function bsm_sqrtinfo_load(context, bytes, out) result(status)
    type(bsm_context), intent(in) :: context
    integer(c_int8_t), intent(in), contiguous, target :: bytes(..)
    type(bsm_sqrtinfo), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_sqrtinfo_load(context%handle, address_of(bytes), count_of(bytes), out%handle)
  end function

  function bsm_sqrtinfo_pack(context, info, out, size) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int64_t), intent(out) :: size
    integer(c_int32_t) :: status
    status = c_sqrtinfo_pack(context%handle, info%handle, address_of(out), count_of(out), size)
  end function

  function bsm_sqrtinfo_unpack(context, latents, packed, out) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: latents
    real(c_double), intent(in), contiguous, target :: packed(..)
    type(bsm_sqrtinfo), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_sqrtinfo_unpack(context%handle, c_string(latents), address_of(packed), count_of(packed), out%handle)
  end function

  function bsm_packed_combine(context, addend, total) result(status)
    type(bsm_context), intent(in) :: context
    real(c_double), intent(in), contiguous, target :: addend(..)
    real(c_double), intent(inout), contiguous, target :: total(..)
    integer(c_int32_t) :: status
    integer(c_int64_t) :: columns
    status = BSM_OK
    columns = size(total)
    if (status == BSM_OK) status = bsm_require_size(context, 'addend', count_of(addend), columns)
    if (status /= BSM_OK) return
    status = c_packed_combine(context%handle, address_of(addend), address_of(total), count_of(total))
  end function

  function bsm_marginal_log_density(context, graph, exact_names, at, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: exact_names
    type(bsm_values), intent(in) :: at
    real(c_double), intent(out) :: out
    integer(c_int32_t) :: status
    status = c_marginal_log_density(context%handle, graph%handle, c_string(exact_names), at%handle, out)
  end function

  function bsm_collapse_graph(context, graph, exact_names, nuts_names, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: exact_names
    character(*), intent(in), optional :: nuts_names
    character(:, c_char), allocatable, target :: nuts_names_string
    type(c_ptr) :: c_nuts_names
    type(bsm_graph), intent(out), target :: out
    integer(c_int32_t) :: status
    nuts_names_string = c_string(nuts_names)
    c_nuts_names = c_null_ptr
    if (present(nuts_names)) c_nuts_names = c_loc(nuts_names_string)
    status = c_collapse_graph(context%handle, graph%handle, c_string(exact_names), c_nuts_names, out%handle)
  end function

  function bsm_observed_descendants(context, graph, names, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: names
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_observed_descendants(context%handle, graph%handle, c_string(names), buffer, len(buffer, c_int64_t), &
          length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_evidence_exact_names(context, graph, name, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_evidence_exact_names(context%handle, graph%handle, c_string(name), buffer, len(buffer, c_int64_t), &
          length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_evidence_over(context, graph, name, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_evidence_over(context%handle, graph%handle, c_string(name), buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_graph_node_log_density(context, graph, name, at, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    type(bsm_values), intent(in) :: at
    real(c_double), intent(out) :: out
    integer(c_int32_t) :: status
    status = c_graph_node_log_density(context%handle, graph%handle, c_string(name), at%handle, out)
  end function

  function bsm_version() result(text)
    character(:), allocatable :: text
    text = from_c(c_version())
  end function

  function bsm_status_name(status) result(text)
    integer(c_int32_t), intent(in) :: status
    character(:), allocatable :: text
    text = from_c(c_status_name(status))
  end function

  function bsm_context_create(out) result(status)
    type(bsm_context), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_context_create(out%handle)
  end function

  subroutine bsm_context_destroy(context)
    type(bsm_context), intent(inout) :: context
    call c_context_destroy(context%handle)
    context%handle = c_null_ptr
  end subroutine

  function bsm_context_message(context) result(text)
    type(bsm_context), intent(in) :: context
    character(:), allocatable :: text
    text = from_c(c_context_message(context%handle))
  end function

  function bsm_context_reason(context) result(text)
    type(bsm_context), intent(in) :: context
    character(:), allocatable :: text
    text = from_c(c_context_reason(context%handle))
  end function

  function bsm_context_node(context) result(text)
    type(bsm_context), intent(in) :: context
    character(:), allocatable :: text
    text = from_c(c_context_node(context%handle))
  end function

  function bsm_context_set_option(context, name, value) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer(c_int32_t) :: status
    status = c_context_set_option(context%handle, c_string(name), value)
  end function

  function bsm_context_get_option(context, name, value) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: name
    real(c_double), intent(out) :: value
    integer(c_int32_t) :: status
    status = c_context_get_option(context%handle, c_string(name), value)
  end function

  function bsm_require_size_32(context, name, size, expected) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: size
    integer(c_int32_t), intent(in) :: expected
    integer(c_int32_t) :: status
    status = c_require_size(context%handle, c_string(name), int(size, c_int64_t), int(expected, c_int64_t))
  end function

  function bsm_require_size_64(context, name, size, expected) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: size
    integer(c_int64_t), intent(in) :: expected
    integer(c_int32_t) :: status
    status = c_require_size(context%handle, c_string(name), size, expected)
  end function

  function bsm_context_set_logger(context, level, callback, user) result(status)
    type(bsm_context), intent(in) :: context
    integer(c_int32_t), intent(in) :: level
    procedure(bsm_log_callback), optional :: callback
    type(c_funptr) :: c_callback
    type(c_ptr), intent(in), optional :: user
    type(c_ptr) :: c_user
    integer(c_int32_t) :: status
    c_callback = c_null_funptr
    if (present(callback)) c_callback = c_funloc(callback)
    c_user = c_null_ptr
    if (present(user)) c_user = user
    status = c_context_set_logger(context%handle, level, c_callback, c_user)
  end function

  function bsm_discrete_latents(context, graph, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_discrete_latents(context%handle, graph%handle, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_enumeration_states(context, graph, count, log10_count) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int64_t), intent(out) :: count
    real(c_double), intent(out), optional :: log10_count
    integer(c_int32_t) :: status
    status = c_enumeration_states(context%handle, graph%handle, count, log10_count)
  end function

  function bsm_largest_table(context, graph, count, log10_count) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int64_t), intent(out) :: count
    real(c_double), intent(out), optional :: log10_count
    integer(c_int32_t) :: status
    status = c_largest_table(context%handle, graph%handle, count, log10_count)
  end function

  function bsm_sum_discrete_32(context, graph, budget, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int32_t), intent(in) :: budget
    type(bsm_graph), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_sum_discrete(context%handle, graph%handle, int(budget, c_int64_t), out%handle)
  end function

  function bsm_sum_discrete_64(context, graph, budget, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int64_t), intent(in) :: budget
    type(bsm_graph), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_sum_discrete(context%handle, graph%handle, budget, out%handle)
  end function

  function bsm_marginal_log_likelihood_32(context, graph, at, budget, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int32_t), intent(in) :: budget
    real(c_double), intent(out) :: out
    integer(c_int32_t) :: status
    status = c_marginal_log_likelihood(context%handle, graph%handle, at%handle, int(budget, c_int64_t), out)
  end function

  function bsm_marginal_log_likelihood_64(context, graph, at, budget, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int64_t), intent(in) :: budget
    real(c_double), intent(out) :: out
    integer(c_int32_t) :: status
    status = c_marginal_log_likelihood(context%handle, graph%handle, at%handle, budget, out)
  end function

  function bsm_posterior_marginals_32(context, graph, at, budget, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int32_t), intent(in) :: budget
    type(bsm_values), intent(in) :: out
    integer(c_int32_t) :: status
    status = c_posterior_marginals(context%handle, graph%handle, at%handle, int(budget, c_int64_t), out%handle)
  end function

  function bsm_posterior_marginals_64(context, graph, at, budget, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int64_t), intent(in) :: budget
    type(bsm_values), intent(in) :: out
    integer(c_int32_t) :: status
    status = c_posterior_marginals(context%handle, graph%handle, at%handle, budget, out%handle)
  end function

  function bsm_most_probable_32(context, graph, at, budget, out, log_joint) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int32_t), intent(in) :: budget
    type(bsm_values), intent(in) :: out
    real(c_double), intent(out), optional :: log_joint
    integer(c_int32_t) :: status
    status = c_most_probable(context%handle, graph%handle, at%handle, int(budget, c_int64_t), out%handle, log_joint)
  end function

  function bsm_most_probable_64(context, graph, at, budget, out, log_joint) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int64_t), intent(in) :: budget
    type(bsm_values), intent(in) :: out
    real(c_double), intent(out), optional :: log_joint
    integer(c_int32_t) :: status
    status = c_most_probable(context%handle, graph%handle, at%handle, budget, out%handle, log_joint)
  end function

  function bsm_discrete_draws_32(context, graph, at, budget, seed, count, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int32_t), intent(in) :: budget
    integer(c_int32_t), intent(in) :: seed
    integer(c_int32_t), intent(in) :: count
    type(bsm_values), intent(in) :: out
    integer(c_int32_t) :: status
    status = c_discrete_draws(context%handle, graph%handle, at%handle, int(budget, c_int64_t), int(seed, c_int64_t), &
        int(count, c_int64_t), out%handle)
  end function

  function bsm_discrete_draws_64(context, graph, at, budget, seed, count, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int64_t), intent(in) :: budget
    integer(c_int64_t), intent(in) :: seed
    integer(c_int64_t), intent(in) :: count
    type(bsm_values), intent(in) :: out
    integer(c_int32_t) :: status
    status = c_discrete_draws(context%handle, graph%handle, at%handle, budget, seed, count, out%handle)
  end function

  function bsm_enumerate_32(context, graph, at, budget, marginals, log_likelihood) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int32_t), intent(in) :: budget
    type(bsm_values), intent(in), optional :: marginals
    type(c_ptr) :: c_marginals
    real(c_double), intent(out) :: log_likelihood
    integer(c_int32_t) :: status
    c_marginals = c_null_ptr
    if (present(marginals)) c_marginals = marginals%handle
    status = c_enumerate(context%handle, graph%handle, at%handle, int(budget, c_int64_t), c_marginals, log_likelihood)
  end function

  function bsm_enumerate_64(context, graph, at, budget, marginals, log_likelihood) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    integer(c_int64_t), intent(in) :: budget
    type(bsm_values), intent(in), optional :: marginals
    type(c_ptr) :: c_marginals
    real(c_double), intent(out) :: log_likelihood
    integer(c_int32_t) :: status
    c_marginals = c_null_ptr
    if (present(marginals)) c_marginals = marginals%handle
    status = c_enumerate(context%handle, graph%handle, at%handle, budget, c_marginals, log_likelihood)
  end function

  function bsm_register_function(context, name, shape, value, pullback, user, release, thread_safe, linear_arguments) &
      result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: name
    procedure(bsm_shape_callback) :: shape
    procedure(bsm_value_callback) :: value
    procedure(bsm_pullback_callback), optional :: pullback
    type(c_funptr) :: c_pullback
    type(c_ptr), intent(in), optional :: user
    type(c_ptr) :: c_user
    procedure(bsm_release_callback), optional :: release
    type(c_funptr) :: c_release
    integer(c_int32_t), intent(in) :: thread_safe
    integer(c_int32_t), intent(in) :: linear_arguments
    integer(c_int32_t) :: status
    c_pullback = c_null_funptr
    if (present(pullback)) c_pullback = c_funloc(pullback)
    c_user = c_null_ptr
    if (present(user)) c_user = user
    c_release = c_null_funptr
    if (present(release)) c_release = c_funloc(release)
    status = c_register_function(context%handle, c_string(name), c_funloc(shape), c_funloc(value), c_pullback, c_user, &
        c_release, BSM_COLUMN_MAJOR, thread_safe, linear_arguments)
  end function

  function bsm_graph_create(context, model, data, out) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: model
    type(bsm_values), intent(in) :: data
    type(bsm_graph), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_graph_create(context%handle, c_string(model), data%handle, out%handle)
  end function

  function bsm_graph_with_data(context, graph, data, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: data
    type(bsm_graph), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_graph_with_data(context%handle, graph%handle, data%handle, out%handle)
  end function

  subroutine bsm_graph_destroy(graph)
    type(bsm_graph), intent(inout) :: graph
    call c_graph_destroy(graph%handle)
    graph%handle = c_null_ptr
  end subroutine

  function bsm_graph_node_count(context, graph, count) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int64_t), intent(out) :: count
    integer(c_int32_t) :: status
    status = c_graph_node_count(context%handle, graph%handle, count)
  end function

  function bsm_graph_node_name_32(context, graph, index, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int32_t), intent(in) :: index
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_graph_node_name(context%handle, graph%handle, int(index, c_int64_t), buffer, len(buffer, c_int64_t), &
          length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_graph_node_name_64(context, graph, index, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int64_t), intent(in) :: index
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_graph_node_name(context%handle, graph%handle, index, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_graph_node_kind(context, graph, name, kind) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    integer(c_int32_t), intent(out) :: kind
    integer(c_int32_t) :: status
    status = c_graph_node_kind(context%handle, graph%handle, c_string(name), kind)
  end function

  function bsm_graph_node_shape(context, graph, name, shape, rank) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    integer(c_int64_t), intent(inout), contiguous, target :: shape(..)
    integer(c_int32_t), intent(out) :: rank
    integer(c_int32_t) :: status
    status = c_graph_node_shape(context%handle, graph%handle, c_string(name), address_of(shape), count_of(shape), &
        rank)
  end function

  function bsm_graph_node_place(context, graph, name, space, first, count) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: space
    integer(c_int64_t), intent(out) :: first
    integer(c_int64_t), intent(out) :: count
    integer(c_int32_t) :: status
    status = c_graph_node_place(context%handle, graph%handle, c_string(name), space, first, count)
  end function

  function bsm_graph_size(context, graph, space, size) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int32_t), intent(in) :: space
    integer(c_int64_t), intent(out) :: size
    integer(c_int32_t) :: status
    status = c_graph_size(context%handle, graph%handle, space, size)
  end function

  function bsm_graph_node_value(context, graph, name, at, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    type(bsm_values), intent(in) :: at
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_graph_node_value(context%handle, graph%handle, c_string(name), at%handle, address_of(out), &
        count_of(out), BSM_COLUMN_MAJOR)
  end function

  function bsm_graph_text(context, graph, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_graph_text(context%handle, graph%handle, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_graph_unconstrain(context, graph, theta, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    real(c_double), intent(in), contiguous, target :: theta(..)
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_graph_unconstrain(context%handle, graph%handle, address_of(theta), count_of(theta), address_of(out), &
        count_of(out))
  end function

  function bsm_graph_constrain(context, graph, theta, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    real(c_double), intent(in), contiguous, target :: theta(..)
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_graph_constrain(context%handle, graph%handle, address_of(theta), count_of(theta), address_of(out), &
        count_of(out))
  end function

  function bsm_graph_ravel(context, graph, at, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_graph_ravel(context%handle, graph%handle, at%handle, address_of(out), count_of(out))
  end function

  function bsm_graph_unravel(context, graph, theta, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    real(c_double), intent(in), contiguous, target :: theta(..)
    type(bsm_values), intent(in) :: out
    integer(c_int32_t) :: status
    status = c_graph_unravel(context%handle, graph%handle, address_of(theta), count_of(theta), out%handle)
  end function

  function bsm_log_joint(context, graph, at, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in) :: at
    real(c_double), intent(out) :: out
    integer(c_int32_t) :: status
    status = c_log_joint(context%handle, graph%handle, at%handle, out)
  end function

  function bsm_evaluator_create(context, graph, space, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int32_t), intent(in) :: space
    type(bsm_evaluator), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_evaluator_create(context%handle, graph%handle, space, out%handle)
  end function

  subroutine bsm_evaluator_destroy(evaluator)
    type(bsm_evaluator), intent(inout) :: evaluator
    call c_evaluator_destroy(evaluator%handle)
    evaluator%handle = c_null_ptr
  end subroutine

  function bsm_evaluator_log_density(context, evaluator, theta, value, gradient) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_evaluator), intent(in) :: evaluator
    real(c_double), intent(in), contiguous, target :: theta(..)
    real(c_double), intent(out) :: value
    real(c_double), intent(inout), contiguous, target, optional :: gradient(..)
    integer(c_int32_t) :: status
    integer(c_int64_t) :: columns
    status = BSM_OK
    columns = size(theta)
    if (present(gradient)) status = bsm_require_size(context, 'gradient', count_of(gradient), columns)
    if (status /= BSM_OK) return
    status = c_evaluator_log_density(context%handle, evaluator%handle, address_of(theta), count_of(theta), value, &
        address_of(gradient))
  end function

  function bsm_context_set_progress(context, callback, user) result(status)
    type(bsm_context), intent(in) :: context
    procedure(bsm_progress_callback), optional :: callback
    type(c_funptr) :: c_callback
    type(c_ptr), intent(in), optional :: user
    type(c_ptr) :: c_user
    integer(c_int32_t) :: status
    c_callback = c_null_funptr
    if (present(callback)) c_callback = c_funloc(callback)
    c_user = c_null_ptr
    if (present(user)) c_user = user
    status = c_context_set_progress(context%handle, c_callback, c_user)
  end function

  function bsm_reduce(context, graph, held_back, first_order, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in), optional :: held_back
    character(:, c_char), allocatable, target :: held_back_string
    type(c_ptr) :: c_held_back
    integer(c_int32_t), intent(in) :: first_order
    type(bsm_graph), intent(out), target :: out
    integer(c_int32_t) :: status
    held_back_string = c_string(held_back)
    c_held_back = c_null_ptr
    if (present(held_back)) c_held_back = c_loc(held_back_string)
    status = c_reduce(context%handle, graph%handle, c_held_back, first_order, out%handle)
  end function

  function bsm_graph_report(context, graph, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_graph_report(context%handle, graph%handle, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_graph_latent_fate(context, graph, name, fate) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    integer(c_int32_t), intent(out) :: fate
    integer(c_int32_t) :: status
    status = c_graph_latent_fate(context%handle, graph%handle, c_string(name), fate)
  end function

  function bsm_log_evidence(context, graph, out, improper) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    real(c_double), intent(out) :: out
    integer(c_int32_t), intent(out) :: improper
    integer(c_int32_t) :: status
    status = c_log_evidence(context%handle, graph%handle, out, improper)
  end function

  function bsm_evaluator_hessian(context, evaluator, theta, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_evaluator), intent(in) :: evaluator
    real(c_double), intent(in), contiguous, target :: theta(..)
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_evaluator_hessian(context%handle, evaluator%handle, address_of(theta), count_of(theta), &
        address_of(out), count_of(out))
  end function

  function bsm_optimise(context, graph, start, with_priors, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in), optional :: start
    type(c_ptr) :: c_start
    integer(c_int32_t), intent(in) :: with_priors
    type(bsm_fit), intent(out), target :: out
    integer(c_int32_t) :: status
    c_start = c_null_ptr
    if (present(start)) c_start = start%handle
    status = c_optimise(context%handle, graph%handle, c_start, with_priors, out%handle)
  end function

  subroutine bsm_fit_destroy(fit)
    type(bsm_fit), intent(inout) :: fit
    call c_fit_destroy(fit%handle)
    fit%handle = c_null_ptr
  end subroutine

  function bsm_fit_result(context, fit, log_density, converged, evaluations) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_fit), intent(in) :: fit
    real(c_double), intent(out) :: log_density
    integer(c_int32_t), intent(out) :: converged
    integer(c_int64_t), intent(out), optional :: evaluations
    integer(c_int32_t) :: status
    status = c_fit_result(context%handle, fit%handle, log_density, converged, evaluations)
  end function

  function bsm_fit_estimates(context, fit, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_fit), intent(in) :: fit
    type(bsm_values), intent(in) :: out
    integer(c_int32_t) :: status
    status = c_fit_estimates(context%handle, fit%handle, out%handle)
  end function

  function bsm_fit_standard_errors(context, fit, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_fit), intent(in) :: fit
    type(bsm_values), intent(in) :: out
    integer(c_int32_t) :: status
    status = c_fit_standard_errors(context%handle, fit%handle, out%handle)
  end function

  function bsm_fit_covariance(context, fit, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_fit), intent(in) :: fit
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_fit_covariance(context%handle, fit%handle, address_of(out), count_of(out))
  end function

  function bsm_log_space(context, graph, out, log_jacobian) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_graph), intent(out), target :: out
    real(c_double), intent(out), optional :: log_jacobian
    integer(c_int32_t) :: status
    status = c_log_space(context%handle, graph%handle, out%handle, log_jacobian)
  end function

  function bsm_log_space_kind(context, graph, name, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_log_space_kind(context%handle, graph%handle, c_string(name), buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_log_space_skipped_reason(context, graph, name, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_log_space_skipped_reason(context%handle, graph%handle, c_string(name), buffer, len(buffer, &
          c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_log_space_skipped_why(context, graph, name, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_log_space_skipped_why(context%handle, graph%handle, c_string(name), buffer, len(buffer, c_int64_t), &
          length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_log_space_fractional(context, graph, name, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    character(*), intent(in) :: name
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_log_space_fractional(context%handle, graph%handle, c_string(name), address_of(out), count_of(out), &
        BSM_COLUMN_MAJOR)
  end function

  function bsm_log_space_jacobian(context, graph, log_jacobian) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    real(c_double), intent(out) :: log_jacobian
    integer(c_int32_t) :: status
    status = c_log_space_jacobian(context%handle, graph%handle, log_jacobian)
  end function

  function bsm_graph_is_first_order(context, graph, answer) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    integer(c_int32_t), intent(out) :: answer
    integer(c_int32_t) :: status
    status = c_graph_is_first_order(context%handle, graph%handle, answer)
  end function

  function bsm_multiplicative_log_data(context, observed, fractional, log_data, noise) result(status)
    type(bsm_context), intent(in) :: context
    real(c_double), intent(in), contiguous, target :: observed(..)
    real(c_double), intent(in), contiguous, target :: fractional(..)
    real(c_double), intent(inout), contiguous, target :: log_data(..)
    real(c_double), intent(inout), contiguous, target :: noise(..)
    integer(c_int32_t) :: status
    status = c_multiplicative_log_data(context%handle, address_of(observed), count_of(observed), &
        address_of(fractional), count_of(fractional), address_of(log_data), count_of(log_data), address_of(noise), &
        count_of(noise))
  end function

  function bsm_sample_32(context, graph, start, names, seed, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in), optional :: start
    type(c_ptr) :: c_start
    character(*), intent(in), optional :: names
    character(:, c_char), allocatable, target :: names_string
    type(c_ptr) :: c_names
    integer(c_int32_t), intent(in) :: seed
    type(bsm_posterior), intent(out), target :: out
    integer(c_int32_t) :: status
    c_start = c_null_ptr
    if (present(start)) c_start = start%handle
    names_string = c_string(names)
    c_names = c_null_ptr
    if (present(names)) c_names = c_loc(names_string)
    status = c_sample(context%handle, graph%handle, c_start, c_names, int(seed, c_int64_t), out%handle)
  end function

  function bsm_sample_64(context, graph, start, names, seed, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_graph), intent(in) :: graph
    type(bsm_values), intent(in), optional :: start
    type(c_ptr) :: c_start
    character(*), intent(in), optional :: names
    character(:, c_char), allocatable, target :: names_string
    type(c_ptr) :: c_names
    integer(c_int64_t), intent(in) :: seed
    type(bsm_posterior), intent(out), target :: out
    integer(c_int32_t) :: status
    c_start = c_null_ptr
    if (present(start)) c_start = start%handle
    names_string = c_string(names)
    c_names = c_null_ptr
    if (present(names)) c_names = c_loc(names_string)
    status = c_sample(context%handle, graph%handle, c_start, c_names, seed, out%handle)
  end function

  function bsm_infer_32(context, model, data, seed, out) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: model
    type(bsm_values), intent(in) :: data
    integer(c_int32_t), intent(in) :: seed
    type(bsm_posterior), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_infer(context%handle, c_string(model), data%handle, int(seed, c_int64_t), out%handle)
  end function

  function bsm_infer_64(context, model, data, seed, out) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: model
    type(bsm_values), intent(in) :: data
    integer(c_int64_t), intent(in) :: seed
    type(bsm_posterior), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_infer(context%handle, c_string(model), data%handle, seed, out%handle)
  end function

  subroutine bsm_posterior_destroy(posterior)
    type(bsm_posterior), intent(inout) :: posterior
    call c_posterior_destroy(posterior%handle)
    posterior%handle = c_null_ptr
  end subroutine

  function bsm_posterior_names(context, posterior, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_posterior_names(context%handle, posterior%handle, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_posterior_shape(context, posterior, name, shape, rank) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    character(*), intent(in) :: name
    integer(c_int64_t), intent(inout), contiguous, target :: shape(..)
    integer(c_int32_t), intent(out) :: rank
    integer(c_int32_t) :: status
    status = c_posterior_shape(context%handle, posterior%handle, c_string(name), address_of(shape), count_of(shape), &
        rank)
  end function

  function bsm_posterior_chains(context, posterior, count) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    integer(c_int64_t), intent(out) :: count
    integer(c_int32_t) :: status
    status = c_posterior_chains(context%handle, posterior%handle, count)
  end function

  function bsm_posterior_draw_count_32(context, posterior, chain, count) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    integer(c_int32_t), intent(in) :: chain
    integer(c_int64_t), intent(out) :: count
    integer(c_int32_t) :: status
    status = c_posterior_draw_count(context%handle, posterior%handle, int(chain, c_int64_t), count)
  end function

  function bsm_posterior_draw_count_64(context, posterior, chain, count) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    integer(c_int64_t), intent(in) :: chain
    integer(c_int64_t), intent(out) :: count
    integer(c_int32_t) :: status
    status = c_posterior_draw_count(context%handle, posterior%handle, chain, count)
  end function

  function bsm_posterior_draws_32(context, posterior, name, chain, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: chain
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_posterior_draws(context%handle, posterior%handle, c_string(name), int(chain, c_int64_t), &
        address_of(out), count_of(out), BSM_COLUMN_MAJOR)
  end function

  function bsm_posterior_draws_64(context, posterior, name, chain, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: chain
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_posterior_draws(context%handle, posterior%handle, c_string(name), chain, address_of(out), &
        count_of(out), BSM_COLUMN_MAJOR)
  end function

  function bsm_posterior_summary(context, posterior, name, statistic, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    character(*), intent(in) :: name
    character(*), intent(in) :: statistic
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_posterior_summary(context%handle, posterior%handle, c_string(name), c_string(statistic), &
        address_of(out), count_of(out), BSM_COLUMN_MAJOR)
  end function

  function bsm_posterior_quantile(context, posterior, name, probability, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    character(*), intent(in) :: name
    real(c_double), intent(in) :: probability
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_posterior_quantile(context%handle, posterior%handle, c_string(name), probability, address_of(out), &
        count_of(out), BSM_COLUMN_MAJOR)
  end function

  function bsm_posterior_diagnostics(context, posterior, converged, divergences, cancelled) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    integer(c_int32_t), intent(out) :: converged
    integer(c_int64_t), intent(out), optional :: divergences
    integer(c_int32_t), intent(out), optional :: cancelled
    integer(c_int32_t) :: status
    status = c_posterior_diagnostics(context%handle, posterior%handle, converged, divergences, cancelled)
  end function

  function bsm_posterior_table(context, posterior, names, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    character(*), intent(in), optional :: names
    character(:, c_char), allocatable, target :: names_string
    type(c_ptr) :: c_names
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    names_string = c_string(names)
    c_names = c_null_ptr
    if (present(names)) c_names = c_loc(names_string)
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_posterior_table(context%handle, posterior%handle, c_names, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_posterior_write_csv_32(context, posterior, chain, path) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    integer(c_int32_t), intent(in) :: chain
    character(*), intent(in) :: path
    integer(c_int32_t) :: status
    status = c_posterior_write_csv(context%handle, posterior%handle, int(chain, c_int64_t), c_string(path))
  end function

  function bsm_posterior_write_csv_64(context, posterior, chain, path) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_posterior), intent(in) :: posterior
    integer(c_int64_t), intent(in) :: chain
    character(*), intent(in) :: path
    integer(c_int32_t) :: status
    status = c_posterior_write_csv(context%handle, posterior%handle, chain, c_string(path))
  end function

  function bsm_sqrtinfo_create(context, latents, factor, target, offset, out) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: latents
    real(c_double), intent(in), contiguous, target :: factor(:, :)
    real(c_double), intent(in), contiguous, target :: target(..)
    real(c_double), intent(in) :: offset
    type(bsm_sqrtinfo), intent(out), target :: out
    integer(c_int32_t) :: status
    integer(c_int64_t) :: columns
    status = width_of(context, latents, columns)
    if (status == BSM_OK) status = bsm_require_size(context, 'factor', count_of(factor), count_of(target) * columns)
    if (status /= BSM_OK) return
    status = c_sqrtinfo_create(context%handle, c_string(latents), count_of(target), address_of(factor), &
        BSM_COLUMN_MAJOR, address_of(target), offset, out%handle)
  end function

  function bsm_sqrtinfo_null(context, latents, out) result(status)
    type(bsm_context), intent(in) :: context
    character(*), intent(in) :: latents
    type(bsm_sqrtinfo), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_sqrtinfo_null(context%handle, c_string(latents), out%handle)
  end function

  subroutine bsm_sqrtinfo_destroy(info)
    type(bsm_sqrtinfo), intent(inout) :: info
    call c_sqrtinfo_destroy(info%handle)
    info%handle = c_null_ptr
  end subroutine

  function bsm_sqrtinfo_width(context, info, width) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    integer(c_int64_t), intent(out) :: width
    integer(c_int32_t) :: status
    status = c_sqrtinfo_width(context%handle, info%handle, width)
  end function

  function bsm_sqrtinfo_rows(context, info, rows) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    integer(c_int64_t), intent(out) :: rows
    integer(c_int32_t) :: status
    status = c_sqrtinfo_rows(context%handle, info%handle, rows)
  end function

  function bsm_sqrtinfo_names(context, info, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_sqrtinfo_names(context%handle, info%handle, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_sqrtinfo_latents(context, info, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_sqrtinfo_latents(context%handle, info%handle, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function

  function bsm_sqrtinfo_shape(context, info, name, shape, rank) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    character(*), intent(in) :: name
    integer(c_int64_t), intent(inout), contiguous, target :: shape(..)
    integer(c_int32_t), intent(out) :: rank
    integer(c_int32_t) :: status
    status = c_sqrtinfo_shape(context%handle, info%handle, c_string(name), address_of(shape), count_of(shape), rank)
  end function

  function bsm_sqrtinfo_factor(context, info, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_sqrtinfo_factor(context%handle, info%handle, address_of(out), count_of(out), BSM_COLUMN_MAJOR)
  end function

  function bsm_sqrtinfo_target(context, info, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_sqrtinfo_target(context%handle, info%handle, address_of(out), count_of(out))
  end function

  function bsm_sqrtinfo_offset(context, info, offset) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    real(c_double), intent(out) :: offset
    integer(c_int32_t) :: status
    status = c_sqrtinfo_offset(context%handle, info%handle, offset)
  end function

  function bsm_sqrtinfo_ravel(context, info, at, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    type(bsm_values), intent(in) :: at
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_sqrtinfo_ravel(context%handle, info%handle, at%handle, address_of(out), count_of(out))
  end function

  function bsm_sqrtinfo_log_prob(context, info, at, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    type(bsm_values), intent(in) :: at
    real(c_double), intent(out) :: out
    integer(c_int32_t) :: status
    status = c_sqrtinfo_log_prob(context%handle, info%handle, at%handle, out)
  end function

  function bsm_sqrtinfo_information(context, info, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_sqrtinfo_information(context%handle, info%handle, address_of(out), count_of(out))
  end function

  function bsm_sqrtinfo_mean(context, info, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_sqrtinfo_mean(context%handle, info%handle, address_of(out), count_of(out))
  end function

  function bsm_sqrtinfo_covariance(context, info, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_sqrtinfo_covariance(context%handle, info%handle, address_of(out), count_of(out))
  end function

  function bsm_sqrtinfo_combine(context, first, second, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: first
    type(bsm_sqrtinfo), intent(in) :: second
    type(bsm_sqrtinfo), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_sqrtinfo_combine(context%handle, first%handle, second%handle, out%handle)
  end function

  function bsm_sqrtinfo_marginalise(context, info, block, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_sqrtinfo), intent(in) :: info
    character(*), intent(in) :: block
    type(bsm_sqrtinfo), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_sqrtinfo_marginalise(context%handle, info%handle, c_string(block), out%handle)
  end function

  function bsm_marginalise_arrays_32(context, factor, target, offset, block, kept_factor, kept_target, kept_offset, &
      pivots) result(status)
    type(bsm_context), intent(in) :: context
    real(c_double), intent(in), contiguous, target :: factor(:, :)
    real(c_double), intent(in), contiguous, target :: target(..)
    real(c_double), intent(in) :: offset
    integer(c_int32_t), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: kept_factor(..)
    real(c_double), intent(inout), contiguous, target :: kept_target(..)
    real(c_double), intent(out) :: kept_offset
    real(c_double), intent(inout), contiguous, target :: pivots(..)
    integer(c_int32_t) :: status
    integer(c_int64_t) :: columns
    status = BSM_OK
    columns = size(factor, 2)
    if (status == BSM_OK) status = bsm_require_size(context, 'factor', count_of(factor), count_of(target) * columns)
    if (status /= BSM_OK) return
    status = c_marginalise_arrays(context%handle, count_of(target), size(factor, 2, c_int64_t), address_of(factor), &
        BSM_COLUMN_MAJOR, address_of(target), offset, int(block, c_int64_t), address_of(kept_factor), &
        count_of(kept_factor), address_of(kept_target), count_of(kept_target), kept_offset, address_of(pivots), &
        count_of(pivots))
  end function

  function bsm_marginalise_arrays_64(context, factor, target, offset, block, kept_factor, kept_target, kept_offset, &
      pivots) result(status)
    type(bsm_context), intent(in) :: context
    real(c_double), intent(in), contiguous, target :: factor(:, :)
    real(c_double), intent(in), contiguous, target :: target(..)
    real(c_double), intent(in) :: offset
    integer(c_int64_t), intent(in) :: block
    real(c_double), intent(inout), contiguous, target :: kept_factor(..)
    real(c_double), intent(inout), contiguous, target :: kept_target(..)
    real(c_double), intent(out) :: kept_offset
    real(c_double), intent(inout), contiguous, target :: pivots(..)
    integer(c_int32_t) :: status
    integer(c_int64_t) :: columns
    status = BSM_OK
    columns = size(factor, 2)
    if (status == BSM_OK) status = bsm_require_size(context, 'factor', count_of(factor), count_of(target) * columns)
    if (status /= BSM_OK) return
    status = c_marginalise_arrays(context%handle, count_of(target), size(factor, 2, c_int64_t), address_of(factor), &
        BSM_COLUMN_MAJOR, address_of(target), offset, block, address_of(kept_factor), count_of(kept_factor), &
        address_of(kept_target), count_of(kept_target), kept_offset, address_of(pivots), count_of(pivots))
  end function

  function bsm_marginalise_arrays_pullback_32(context, factor, target, block, kept_factor_adjoint, &
      kept_target_adjoint, kept_offset_adjoint, factor_adjoint, target_adjoint) result(status)
    type(bsm_context), intent(in) :: context
    real(c_double), intent(in), contiguous, target :: factor(:, :)
    real(c_double), intent(in), contiguous, target :: target(..)
    integer(c_int32_t), intent(in) :: block
    real(c_double), intent(in), contiguous, target :: kept_factor_adjoint(..)
    real(c_double), intent(in), contiguous, target :: kept_target_adjoint(..)
    real(c_double), intent(in) :: kept_offset_adjoint
    real(c_double), intent(inout), contiguous, target :: factor_adjoint(..)
    real(c_double), intent(inout), contiguous, target :: target_adjoint(..)
    integer(c_int32_t) :: status
    integer(c_int64_t) :: columns
    status = BSM_OK
    columns = size(factor, 2)
    if (status == BSM_OK) status = bsm_require_size(context, 'factor', count_of(factor), count_of(target) * columns)
    if (status == BSM_OK) status = bsm_require_size(context, 'kept_factor_adjoint', count_of(kept_factor_adjoint), &
        (columns - block) ** 2)
    if (status == BSM_OK) status = bsm_require_size(context, 'kept_target_adjoint', count_of(kept_target_adjoint), &
        columns - block)
    if (status /= BSM_OK) return
    status = c_marginalise_arrays_pullback(context%handle, count_of(target), size(factor, 2, c_int64_t), &
        address_of(factor), BSM_COLUMN_MAJOR, address_of(target), int(block, c_int64_t), &
        address_of(kept_factor_adjoint), address_of(kept_target_adjoint), kept_offset_adjoint, &
        address_of(factor_adjoint), count_of(factor_adjoint), address_of(target_adjoint), count_of(target_adjoint))
  end function

  function bsm_marginalise_arrays_pullback_64(context, factor, target, block, kept_factor_adjoint, &
      kept_target_adjoint, kept_offset_adjoint, factor_adjoint, target_adjoint) result(status)
    type(bsm_context), intent(in) :: context
    real(c_double), intent(in), contiguous, target :: factor(:, :)
    real(c_double), intent(in), contiguous, target :: target(..)
    integer(c_int64_t), intent(in) :: block
    real(c_double), intent(in), contiguous, target :: kept_factor_adjoint(..)
    real(c_double), intent(in), contiguous, target :: kept_target_adjoint(..)
    real(c_double), intent(in) :: kept_offset_adjoint
    real(c_double), intent(inout), contiguous, target :: factor_adjoint(..)
    real(c_double), intent(inout), contiguous, target :: target_adjoint(..)
    integer(c_int32_t) :: status
    integer(c_int64_t) :: columns
    status = BSM_OK
    columns = size(factor, 2)
    if (status == BSM_OK) status = bsm_require_size(context, 'factor', count_of(factor), count_of(target) * columns)
    if (status == BSM_OK) status = bsm_require_size(context, 'kept_factor_adjoint', count_of(kept_factor_adjoint), &
        (columns - block) ** 2)
    if (status == BSM_OK) status = bsm_require_size(context, 'kept_target_adjoint', count_of(kept_target_adjoint), &
        columns - block)
    if (status /= BSM_OK) return
    status = c_marginalise_arrays_pullback(context%handle, count_of(target), size(factor, 2, c_int64_t), &
        address_of(factor), BSM_COLUMN_MAJOR, address_of(target), block, address_of(kept_factor_adjoint), &
        address_of(kept_target_adjoint), kept_offset_adjoint, address_of(factor_adjoint), count_of(factor_adjoint), &
        address_of(target_adjoint), count_of(target_adjoint))
  end function

  function bsm_pivots_are_finite(context, pivots, answer) result(status)
    type(bsm_context), intent(in) :: context
    real(c_double), intent(in), contiguous, target :: pivots(..)
    integer(c_int32_t), intent(out) :: answer
    integer(c_int32_t) :: status
    status = c_pivots_are_finite(context%handle, address_of(pivots), count_of(pivots), answer)
  end function

  function bsm_pivots_constrain_block_32(context, pivots, block, answer) result(status)
    type(bsm_context), intent(in) :: context
    real(c_double), intent(in), contiguous, target :: pivots(..)
    integer(c_int32_t), intent(in) :: block
    integer(c_int32_t), intent(out) :: answer
    integer(c_int32_t) :: status
    status = c_pivots_constrain_block(context%handle, address_of(pivots), count_of(pivots), int(block, c_int64_t), &
        answer)
  end function

  function bsm_pivots_constrain_block_64(context, pivots, block, answer) result(status)
    type(bsm_context), intent(in) :: context
    real(c_double), intent(in), contiguous, target :: pivots(..)
    integer(c_int64_t), intent(in) :: block
    integer(c_int32_t), intent(out) :: answer
    integer(c_int32_t) :: status
    status = c_pivots_constrain_block(context%handle, address_of(pivots), count_of(pivots), block, answer)
  end function

  function bsm_values_create(context, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_values), intent(out), target :: out
    integer(c_int32_t) :: status
    status = c_values_create(context%handle, out%handle)
  end function

  subroutine bsm_values_destroy(values)
    type(bsm_values), intent(inout) :: values
    call c_values_destroy(values%handle)
    values%handle = c_null_ptr
  end subroutine

  function bsm_values_set(context, values, name, data) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_values), intent(in) :: values
    character(*), intent(in) :: name
    real(c_double), intent(in), contiguous, target :: data(..)
    integer(c_int32_t) :: status
    status = c_values_set(context%handle, values%handle, c_string(name), address_of(data), int(rank(data), c_int32_t), &
        shape(data, c_int64_t), BSM_COLUMN_MAJOR)
  end function

  function bsm_values_set_scalar(context, values, name, value) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_values), intent(in) :: values
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    integer(c_int32_t) :: status
    status = c_values_set_scalar(context%handle, values%handle, c_string(name), value)
  end function

  function bsm_values_set_vector(context, values, name, data) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_values), intent(in) :: values
    character(*), intent(in) :: name
    real(c_double), intent(in), contiguous, target :: data(..)
    integer(c_int32_t) :: status
    status = c_values_set_vector(context%handle, values%handle, c_string(name), address_of(data), count_of(data))
  end function

  function bsm_values_set_indices(context, values, name, data, base) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_values), intent(in) :: values
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in), contiguous, target :: data(..)
    integer(c_int32_t), intent(in) :: base
    integer(c_int32_t) :: status
    status = c_values_set_indices(context%handle, values%handle, c_string(name), address_of(data), int(rank(data), &
        c_int32_t), shape(data, c_int64_t), BSM_COLUMN_MAJOR, base)
  end function

  function bsm_values_set_counts(context, values, name, data) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_values), intent(in) :: values
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in), contiguous, target :: data(..)
    integer(c_int32_t) :: status
    status = c_values_set_counts(context%handle, values%handle, c_string(name), address_of(data), int(rank(data), &
        c_int32_t), shape(data, c_int64_t), BSM_COLUMN_MAJOR)
  end function

  function bsm_values_get(context, values, name, out) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_values), intent(in) :: values
    character(*), intent(in) :: name
    real(c_double), intent(inout), contiguous, target :: out(..)
    integer(c_int32_t) :: status
    status = c_values_get(context%handle, values%handle, c_string(name), address_of(out), count_of(out), &
        BSM_COLUMN_MAJOR)
  end function

  function bsm_values_shape(context, values, name, shape, rank) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_values), intent(in) :: values
    character(*), intent(in) :: name
    integer(c_int64_t), intent(inout), contiguous, target :: shape(..)
    integer(c_int32_t), intent(out) :: rank
    integer(c_int32_t) :: status
    status = c_values_shape(context%handle, values%handle, c_string(name), address_of(shape), count_of(shape), rank)
  end function

  function bsm_values_names(context, values, text) result(status)
    type(bsm_context), intent(in) :: context
    type(bsm_values), intent(in) :: values
    character(:), allocatable, intent(out) :: text
    character(:, c_char), allocatable :: buffer
    integer(c_int64_t) :: length
    integer(c_int32_t) :: status
    length = 4095
    do
      buffer = repeat(' ', length + 1)
      status = c_values_names(context%handle, values%handle, buffer, len(buffer, c_int64_t), length)
      if (length < len(buffer)) exit
    end do
    text = buffer(:merge(length, 0_c_int64_t, status == BSM_OK))
  end function
end module

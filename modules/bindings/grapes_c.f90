! grapes.h, declaration for declaration.
module grapes_c
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: grapes_ok = 0, grapes_no_answer = 1, grapes_bad_input = 2, grapes_failed = 3
  integer(c_int), parameter :: grapes_single = 4, grapes_double = 8
  integer(c_int), parameter :: grapes_ijk = 0, grapes_ikj = 1
  integer(c_int), parameter :: grapes_from_ground = 0, grapes_from_top = 1
  integer(c_int), parameter :: grapes_host = 0, grapes_device = 1
  integer(c_int), parameter :: grapes_random = 0, grapes_maximum_random = 1
  integer(c_int), parameter :: grapes_multigrid = 0, grapes_gcr_line = 1, grapes_gcr_ilu = 2

  type, bind(c) :: grapes_patch
    integer(c_int) :: nx, ny, nz, precision
    integer(c_int) :: order = grapes_ijk, levels = grapes_from_ground
    integer(c_int) :: halo_x = 0, halo_y = 0, halo_z = 0
    integer(c_int) :: memory = grapes_host
  end type

  type, bind(c) :: grapes_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int) :: precision = 0
    integer(c_ptrdiff_t) :: size(3) = 1, stride(3) = 0
  end type

  type :: grapes_wsm6
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: grapes_rrtm
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: grapes_helmholtz
    type(c_ptr) :: handle = c_null_ptr
  end type
  type :: grapes_equation
    type(c_ptr) :: handle = c_null_ptr
  end type

  type, bind(c) :: grapes_wsm6_options
    logical(c_bool) :: hail, check_every_cell
  end type

  type, bind(c) :: grapes_rrtm_options
    integer(c_int) :: overlap
    logical(c_bool) :: cap, reference_ozone
    real(c_double) :: co2, n2o, co, ch4, o2, ccl4, cfc11, cfc12, cfc22
  end type

  type, bind(c) :: grapes_solver_options
    integer(c_int) :: method, max_iterations
    real(c_double) :: tolerance
  end type

  type, bind(c) :: grapes_convergence
    integer(c_int) :: iterations = 0
    real(c_double) :: residual = 0
  end type

  type, bind(c) :: grapes_helmholtz_setup
    real(c_double) :: dt, alpha, dy
    type(grapes_array) :: dx, dx_face, coriolis, zeta, sponge, terrain, theta, exner
    logical(c_bool) :: periodic_x = .false., periodic_y = .false.
  end type

  type, bind(c) :: grapes_matrix
    type(grapes_array) :: coefficients(19), column_mass
    type(c_ptr) :: offsets = c_null_ptr
    logical(c_bool) :: periodic_x = .false., periodic_y = .false.
  end type

  ! A struct of nothing but arrays is passed as a list of them.
  interface
    type(c_ptr) function c_message() bind(c, name="grapes_message")
      import
    end function
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function

    type(grapes_wsm6_options) function grapes_wsm6_defaults() bind(c)
      import
    end function
    integer(c_int) function grapes_wsm6_create(scheme, patch, options) bind(c)
      import
      type(c_ptr), intent(out) :: scheme
      type(grapes_patch), intent(in) :: patch
      type(grapes_wsm6_options), intent(in), optional :: options
    end function
    integer(c_int) function grapes_wsm6_run(scheme, arrays, dt) bind(c)
      import
      type(c_ptr), value :: scheme
      type(grapes_array) :: arrays(18)
      real(c_double), value :: dt
    end function
    subroutine grapes_wsm6_destroy(scheme) bind(c)
      import
      type(c_ptr), value :: scheme
    end subroutine

    type(grapes_rrtm_options) function grapes_rrtm_defaults() bind(c)
      import
    end function
    integer(c_int) function grapes_rrtm_create(scheme, patch, options) bind(c)
      import
      type(c_ptr), intent(out) :: scheme
      type(grapes_patch), intent(in) :: patch
      type(grapes_rrtm_options), intent(in), optional :: options
    end function
    integer(c_int) function grapes_rrtm_run(scheme, arrays) bind(c)
      import
      type(c_ptr), value :: scheme
      type(grapes_array) :: arrays(30)
    end function
    subroutine grapes_rrtm_destroy(scheme) bind(c)
      import
      type(c_ptr), value :: scheme
    end subroutine

    type(grapes_solver_options) function grapes_solver_defaults() bind(c)
      import
    end function
    integer(c_int) function grapes_helmholtz_create(solver, patch, setup, options) bind(c)
      import
      type(c_ptr), intent(out) :: solver
      type(grapes_patch), intent(in) :: patch
      type(grapes_helmholtz_setup), intent(in) :: setup
      type(grapes_solver_options), intent(in), optional :: options
    end function
    integer(c_int) function grapes_helmholtz_run(solver, r, x, convergence) bind(c)
      import
      type(c_ptr), value :: solver
      type(grapes_array) :: r(5), x(5)
      type(grapes_convergence), intent(out), optional :: convergence
    end function
    subroutine grapes_helmholtz_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int) function grapes_equation_create(solver, patch, matrix, options) bind(c)
      import
      type(c_ptr), intent(out) :: solver
      type(grapes_patch), intent(in) :: patch
      type(grapes_matrix), intent(in) :: matrix
      type(grapes_solver_options), intent(in), optional :: options
    end function
    integer(c_int) function grapes_equation_run(solver, b, pi, convergence) bind(c)
      import
      type(c_ptr), value :: solver
      type(grapes_array) :: b, pi
      type(grapes_convergence), intent(out), optional :: convergence
    end function
    subroutine grapes_equation_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine
  end interface
end module

! The Fortran interface: grapes_create, grapes_run and grapes_destroy for each module, in both precisions.
module grapes_in_single
  use grapes_c
  use, intrinsic :: iso_c_binding, only: wp => c_float
  include "grapes_calls.inc"
end module

module grapes_in_double
  use grapes_c
  use, intrinsic :: iso_c_binding, only: wp => c_double
  include "grapes_calls.inc"
end module

module grapes
  use grapes_c
  use grapes_in_single
  use grapes_in_double
  implicit none
  private
  public :: grapes_create, grapes_run, grapes_destroy, grapes_message
  public :: grapes_patch, grapes_wsm6, grapes_rrtm, grapes_helmholtz, grapes_equation, grapes_convergence
  public :: grapes_wsm6_options, grapes_rrtm_options, grapes_solver_options
  public :: grapes_wsm6_defaults, grapes_rrtm_defaults, grapes_solver_defaults
  public :: grapes_ok, grapes_no_answer, grapes_bad_input, grapes_failed, grapes_single, grapes_double
  public :: grapes_ijk, grapes_ikj, grapes_from_ground, grapes_from_top, grapes_host, grapes_device
  public :: grapes_random, grapes_maximum_random, grapes_multigrid, grapes_gcr_line, grapes_gcr_ilu

  ! Creating an instance again destroys the one before. Destroying one that does not exist does nothing.
  interface grapes_create
    module procedure create_wsm6, create_rrtm
  end interface
  interface grapes_destroy
    module procedure destroy_wsm6, destroy_rrtm, destroy_helmholtz, destroy_equation
  end interface

contains

  ! Why this thread's last call failed; empty if it did not.
  function grapes_message() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(c_message(), letters, [c_length(c_message())])
    allocate (character(size(letters)) :: text)
    if (size(letters) > 0) text(:) = transfer(letters, text)
  end function

  subroutine create_wsm6(scheme, patch, status, options)
    type(grapes_wsm6), intent(inout) :: scheme
    type(grapes_patch), intent(in) :: patch
    integer, intent(out) :: status
    type(grapes_wsm6_options), intent(in), optional :: options

    call destroy_wsm6(scheme)
    status = grapes_wsm6_create(scheme%handle, patch, options)
  end subroutine

  subroutine create_rrtm(scheme, patch, status, options)
    type(grapes_rrtm), intent(inout) :: scheme
    type(grapes_patch), intent(in) :: patch
    integer, intent(out) :: status
    type(grapes_rrtm_options), intent(in), optional :: options

    call destroy_rrtm(scheme)
    status = grapes_rrtm_create(scheme%handle, patch, options)
  end subroutine

  subroutine destroy_wsm6(scheme)
    type(grapes_wsm6), intent(inout) :: scheme

    call grapes_wsm6_destroy(scheme%handle)
    scheme = grapes_wsm6()
  end subroutine

  subroutine destroy_rrtm(scheme)
    type(grapes_rrtm), intent(inout) :: scheme

    call grapes_rrtm_destroy(scheme%handle)
    scheme = grapes_rrtm()
  end subroutine

  subroutine destroy_helmholtz(solver)
    type(grapes_helmholtz), intent(inout) :: solver

    call grapes_helmholtz_destroy(solver%handle)
    solver = grapes_helmholtz()
  end subroutine

  subroutine destroy_equation(solver)
    type(grapes_equation), intent(inout) :: solver

    call grapes_equation_destroy(solver%handle)
    solver = grapes_equation()
  end subroutine
end module

! Lets caller.cpp stand in for a Fortran model: its arrays become Fortran's here, and go through the module grapes.
module caller_in_single
  use, intrinsic :: iso_c_binding, only: wp => c_float
  include "fortran_caller.inc"
end module

module caller_in_double
  use, intrinsic :: iso_c_binding, only: wp => c_double
  include "fortran_caller.inc"
end module

module fortran_caller
  use, intrinsic :: iso_c_binding
  use grapes_c, only: grapes_array, grapes_helmholtz_setup, grapes_matrix
  use grapes
  use caller_in_double
  use caller_in_single, only: single_wsm6 => run_wsm6, single_rrtm => run_rrtm, single_helmholtz => run_helmholtz, &
                              single_equation => run_equation
  implicit none

contains

  integer(c_int) function fortran_wsm6_create(handle, patch, options) result(status) bind(c)
    type(c_ptr), intent(out) :: handle
    type(grapes_patch), intent(in) :: patch
    type(grapes_wsm6_options), intent(in) :: options
    type(grapes_wsm6) :: scheme

    call grapes_create(scheme, patch, status, options)
    handle = scheme%handle
  end function

  integer(c_int) function fortran_wsm6_run(handle, arrays, dt) result(status) bind(c)
    type(c_ptr), value :: handle
    type(grapes_array), intent(in) :: arrays(18)
    real(c_double), value :: dt

    if (arrays(1)%precision == grapes_single) then
      status = single_wsm6(grapes_wsm6(handle), arrays, real(dt, c_float))
    else
      status = run_wsm6(grapes_wsm6(handle), arrays, dt)
    end if
  end function

  integer(c_int) function fortran_rrtm_create(handle, patch, options) result(status) bind(c)
    type(c_ptr), intent(out) :: handle
    type(grapes_patch), intent(in) :: patch
    type(grapes_rrtm_options), intent(in) :: options
    type(grapes_rrtm) :: scheme

    call grapes_create(scheme, patch, status, options)
    handle = scheme%handle
  end function

  integer(c_int) function fortran_rrtm_run(handle, arrays) result(status) bind(c)
    type(c_ptr), value :: handle
    type(grapes_array), intent(in) :: arrays(30)

    if (arrays(1)%precision == grapes_single) then
      status = single_rrtm(grapes_rrtm(handle), arrays)
    else
      status = run_rrtm(grapes_rrtm(handle), arrays)
    end if
  end function

  integer(c_int) function fortran_helmholtz_create(handle, patch, setup, options) result(status) bind(c)
    type(c_ptr), intent(out) :: handle
    type(grapes_patch), intent(in) :: patch
    type(grapes_helmholtz_setup), intent(in) :: setup
    type(grapes_solver_options), intent(in) :: options
    type(grapes_helmholtz) :: solver
    type(volume) :: v(8)
    real(c_double), pointer :: sponge(:)

    v = volume_of([setup%dx, setup%dx_face, setup%coriolis, setup%zeta, setup%sponge, setup%terrain, setup%theta, &
                   setup%exner])
    sponge => null()
    if (associated(v(5)%a)) sponge => v(5)%a(:, 1, 1)
    call grapes_create(solver, patch, setup%dt, setup%alpha, setup%dy, v(1)%a(:, 1, 1), v(2)%a(:, 1, 1), &
                       v(3)%a(:, 1, 1), v(4)%a(:, 1, 1), v(6)%a(:, :, 1), v(7)%a, v(8)%a, status, sponge=sponge, &
                       periodic_x=logical(setup%periodic_x), periodic_y=logical(setup%periodic_y), options=options)
    handle = solver%handle
  end function

  integer(c_int) function fortran_helmholtz_run(handle, r, x, convergence) result(status) bind(c)
    type(c_ptr), value :: handle
    type(grapes_array), intent(in) :: r(5), x(5)
    type(grapes_convergence), intent(out), optional :: convergence

    if (r(1)%precision == grapes_single) then
      status = single_helmholtz(grapes_helmholtz(handle), r, x, convergence)
    else
      status = run_helmholtz(grapes_helmholtz(handle), r, x, convergence)
    end if
  end function

  ! The coefficients follow each other in memory.
  integer(c_int) function fortran_equation_create(handle, patch, matrix, options) result(status) bind(c)
    type(c_ptr), intent(out) :: handle
    type(grapes_patch), intent(in) :: patch
    type(grapes_matrix), intent(in) :: matrix
    type(grapes_solver_options), intent(in) :: options
    type(grapes_equation) :: solver
    type(surface) :: mass
    real(c_double), pointer :: coefficients(:, :, :, :)
    integer(c_int), pointer :: offsets(:, :)

    call c_f_pointer(matrix%coefficients(1)%data, coefficients, [matrix%coefficients(1)%size, 19_c_ptrdiff_t])
    call c_f_pointer(matrix%offsets, offsets, [3, 19])
    mass = surface_of(matrix%column_mass)
    call grapes_create(solver, patch, coefficients, status, stencil_last=.true., offsets=offsets, column_mass=mass%a, &
                       periodic_x=logical(matrix%periodic_x), periodic_y=logical(matrix%periodic_y), options=options)
    handle = solver%handle
  end function

  integer(c_int) function fortran_equation_run(handle, b, pi, convergence) result(status) bind(c)
    type(c_ptr), value :: handle
    type(grapes_array), intent(in) :: b, pi
    type(grapes_convergence), intent(out), optional :: convergence

    if (b%precision == grapes_single) then
      status = single_equation(grapes_equation(handle), b, pi, convergence)
    else
      status = run_equation(grapes_equation(handle), b, pi, convergence)
    end if
  end function
end module

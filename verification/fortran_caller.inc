! The runs of fortran_caller.f90, on arrays of the kind wp.
  use grapes_c, only: grapes_array
  use grapes
  use, intrinsic :: iso_c_binding, only: c_associated, c_f_pointer
  implicit none

  type :: volume
    real(wp), pointer :: a(:, :, :) => null()  ! as an optional argument, a null pointer is left out
  end type
  type :: surface
    real(wp), pointer :: a(:, :) => null()
  end type

contains

  impure elemental type(volume) function volume_of(array)
    type(grapes_array), intent(in) :: array

    if (c_associated(array%data)) call c_f_pointer(array%data, volume_of%a, array%size)
  end function

  impure elemental type(surface) function surface_of(array)
    type(grapes_array), intent(in) :: array

    if (c_associated(array%data)) call c_f_pointer(array%data, surface_of%a, array%size(:2))
  end function

  integer function run_wsm6(scheme, arrays, dt) result(status)
    type(grapes_wsm6), intent(in) :: scheme
    type(grapes_array), intent(in) :: arrays(18)
    real(wp), intent(in) :: dt
    type(volume) :: v(18)
    type(surface) :: s(18)

    v = volume_of(arrays)
    s = surface_of(arrays)
    call grapes_run(scheme, dt, v(1)%a, v(2)%a, v(3)%a, v(4)%a, v(5)%a, v(6)%a, v(7)%a, v(8)%a, v(9)%a, v(10)%a, status, &
                    precip=s(11)%a, snow=s(12)%a, graupel=s(13)%a, frozen_fraction=s(14)%a, &
                    re_cloud=v(15)%a, re_ice=v(16)%a, re_snow=v(17)%a, dbz=v(18)%a)
  end function

  integer function run_rrtm(scheme, arrays) result(status)
    type(grapes_rrtm), intent(in) :: scheme
    type(grapes_array), intent(in) :: arrays(30)
    type(volume) :: v(30)
    type(surface) :: s(30)

    v = volume_of(arrays)
    s = surface_of(arrays)
    call grapes_run(scheme, v(1)%a, v(2)%a, v(3)%a, v(4)%a, s(5)%a, v(8)%a, status, emissivity=s(6)%a, &
                    band_emissivity=v(7)%a, o3=v(9)%a, co2=v(10)%a, n2o=v(11)%a, co=v(12)%a, ch4=v(13)%a, o2=v(14)%a, &
                    ccl4=v(15)%a, cfc11=v(16)%a, cfc12=v(17)%a, cfc22=v(18)%a, cloud_fraction=v(19)%a, lwp=v(20)%a, &
                    iwp=v(21)%a, r_liq=v(22)%a, d_ice=v(23)%a, col_dry=v(24)%a, flux_up=v(25)%a, flux_dn=v(26)%a, &
                    heating=v(27)%a, clear_flux_up=v(28)%a, clear_flux_dn=v(29)%a, clear_heating=v(30)%a)
  end function

  integer function run_helmholtz(solver, given, wanted, convergence) result(status)
    type(grapes_helmholtz), intent(in) :: solver
    type(grapes_array), intent(in) :: given(5), wanted(5)
    type(grapes_convergence), intent(out), optional :: convergence
    type(volume) :: r(5), x(5)

    r = volume_of(given)
    x = volume_of(wanted)
    call grapes_run(solver, r(1)%a, r(2)%a, r(3)%a, r(4)%a, r(5)%a, x(1)%a, x(2)%a, x(3)%a, x(4)%a, x(5)%a, status, &
                    convergence)
  end function

  integer function run_equation(solver, b, pi, convergence) result(status)
    type(grapes_equation), intent(in) :: solver
    type(grapes_array), intent(in) :: b, pi
    type(grapes_convergence), intent(out), optional :: convergence
    type(volume) :: v(2)

    v = volume_of([b, pi])
    call grapes_run(solver, v(1)%a, v(2)%a, status, convergence)
  end function

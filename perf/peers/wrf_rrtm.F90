! What WRF's module_ra_rrtm.F needs from the rest of WRF, and an entry point for rrtm_cpu.py.
module module_wrf_error
end module

module module_ra_clwrf_support
contains
  subroutine read_camgases(year, day, more, scheme, co2, n2o, ch4, cfc11, cfc12)
    integer :: year
    real :: day
    logical :: more
    character(*) :: scheme
    real(8) :: co2, n2o, ch4, cfc11, cfc12
    error stop 'the driver asks for fixed gases'
  end subroutine
end module

#include "module_ra_rrtm.F"

logical function wrf_dm_on_monitor()
  wrf_dm_on_monitor = .true.
end function

subroutine wrf_dm_bcast_bytes()
end subroutine

subroutine wrf_debug()
end subroutine

subroutine wrf_message()
end subroutine

subroutine wrf_error_fatal(message)
  character(*) :: message
  error stop message
end subroutine

! The third index of `air` runs over p_lev, p_lay, dz, t_lay, t_lev, rho, qv, qc, qi and the cloud fraction.
subroutine run(n, nz, air, t_skin, emissivity, olr) bind(c)
  use module_ra_rrtm, only: rrtminit, rrtmlwrad
  integer, value :: n, nz
  real :: air(n, nz + 1, 10), t_skin(n), emissivity(n), olr(n)
  real, allocatable, save :: heating(:, :), clear_heating(:, :), glw(:), one(:, :), zero(:, :)
  real :: top

  top = air(1, nz + 1, 1)
  if (.not. allocated(glw)) then
    allocate(heating(n, nz + 1), clear_heating(n, nz + 1), glw(n), one(n, nz + 1), zero(n, nz + 1), source=0.)
    one = 1
    call rrtminit(top, .true., 1, n, 1, 1, 1, nz + 1, 1, n, 1, 1, 1, nz + 1, 1, n, 1, 1, 1, nz)
  end if
  call rrtmlwrad(top, heating, clear_heating, glw, olr, emissivity, air(:, :, 1), air(:, :, 2), one, air(:, :, 3), &
                 t_skin, air(:, :, 4), air(:, :, 5), air(:, :, 6), 287., 9.81, 1, .false., &
                 1, n, 1, 1, 1, nz + 1, 1, n, 1, 1, 1, nz + 1, 1, n, 1, 1, 1, nz, &
                 air(:, :, 7), air(:, :, 8), zero, air(:, :, 9), zero, zero, air(:, :, 10), &
                 .true., .true., .true., .true., .true., .true., 2015, 1., 0)
end subroutine

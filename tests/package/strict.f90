! A model that traps floating-point exceptions, passes sections, makes mistakes, and leaves an instance alive at its end.
program strict
  use grapes
  implicit none
  integer, parameter :: nx = 19, ny = 2, nz = 8
  type(grapes_wsm6) :: clouds
  type(grapes_rrtm) :: sky, other_sky
  type(grapes_equation) :: solver
  type(grapes_rrtm_options) :: options
  real, dimension(nx, nz, ny) :: t, p, rho, dz
  real :: q(6, nx, nz, ny), p_lev(nx, nz + 1, ny), t_lev(nx, nz + 1, ny), up(nx, nz + 1, ny, 2), ground(nx, ny)
  type(grapes_patch) :: patch
  integer :: status, k

  patch = grapes_patch(nx, ny, nz, grapes_single, grapes_ikj)
  do k = 1, nz + 1
    p_lev(:, k, :) = 1100.0 - 100.0*real(k)
  end do
  p = (p_lev(:, :nz, :) + p_lev(:, 2:, :))/2
  t = 280; t_lev = 280; rho = 1; dz = 500; q = 0; ground = 280
  q(1, :, :, :) = 0.02

  call step(100*p)
  call expect(grapes_bad_input, "the handle")
  call grapes_create(clouds, patch, status)
  call expect(grapes_ok, "")
  call step(100*p(:, nz:1:-1, :))
  call expect(grapes_bad_input, "the right way up")
  call step(100*p(2:, :, :))
  call expect(grapes_bad_input, "the array p has 18x8x2 points")
  if (any(q(2, :, :, :) > 0)) error stop "a refused call made cloud"
  call step(100*p)
  call expect(grapes_ok, "")
  if (any(q(2, :, 1, :) < 1e-3)) error stop "saturated air made no cloud"

  options = grapes_rrtm_defaults()
  options%reference_ozone = .true.
  call grapes_create(sky, patch, status, options)
  options%co2 = 4*options%co2
  call grapes_create(other_sky, patch, status, options)
  t = 280
  call grapes_run(sky, p, p_lev, t, t_lev, ground, q(1, :, :, :), status, ground/280, flux_up=up(:, :, :, 1))
  call expect(grapes_ok, "")
  if (any(abs(up(:, :, :, 1) - 5.67e-8*280.0**4) > 0.5)) error stop "isothermal air is not a black body"
  call grapes_run(sky, p, p_lev, t, t_lev, ground, q(1, :, :, :), status, ground/280, flux_dn=up(:, :, :, 1))
  call grapes_run(other_sky, p, p_lev, t, t_lev, ground, q(1, :, :, :), status, ground/280, flux_dn=up(:, :, :, 2))
  if (any(up(:, nz, :, 2) <= up(:, nz, :, 1))) error stop "more carbon dioxide sends no more down"

  call grapes_create(solver, patch, q, status)
  call expect(grapes_bad_input, "is missing")
  call grapes_destroy(solver)
  call grapes_destroy(sky)
  call grapes_destroy(sky)
  call grapes_destroy(clouds)

contains

  subroutine step(pressure)
    real, intent(in) :: pressure(:, :, :)

    call grapes_run(clouds, 60.0, t, q(1, :, :, :), q(2, :, :, :), q(3, :, :, :), q(4, :, :, :), q(5, :, :, :), &
                    q(6, :, :, :), rho, pressure, dz, status)
  end subroutine

  subroutine expect(wanted, words)
    integer, intent(in) :: wanted
    character(*), intent(in) :: words

    if (status /= wanted .or. index(grapes_message(), words) == 0) error stop "not "//words//": "//grapes_message()
  end subroutine
end program

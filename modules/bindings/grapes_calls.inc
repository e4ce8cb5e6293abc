! The calls that take arrays of the kind wp. An array is passed by its address and strides, and never read here, so a
! section costs no copy and the address may be a device's. Outputs are intent(inout), because their halos are kept.
  implicit none
  private
  public :: grapes_create, grapes_run

  interface grapes_create
    module procedure create_helmholtz, create_equation
  end interface
  interface grapes_run
    module procedure run_wsm6, run_rrtm, run_helmholtz, run_equation
  end interface

contains

  subroutine run_wsm6(scheme, dt, t, qv, qc, qi, qr, qs, qg, rho, p, dz, status, &
                      precip, snow, graupel, frozen_fraction, re_cloud, re_ice, re_snow, dbz)
    type(grapes_wsm6), intent(in) :: scheme
    real(wp), intent(in) :: dt
    real(wp), dimension(:, :, :), intent(inout), target :: t, qv, qc, qi, qr, qs, qg
    real(wp), dimension(:, :, :), intent(in), target :: rho, p, dz
    integer, intent(out) :: status
    real(wp), dimension(:, :), intent(inout), target, optional :: precip, snow, graupel, frozen_fraction
    real(wp), dimension(:, :, :), intent(inout), target, optional :: re_cloud, re_ice, re_snow, dbz

    status = grapes_wsm6_run(scheme%handle, &
                             [volume(t), volume(qv), volume(qc), volume(qi), volume(qr), volume(qs), volume(qg), &
                              volume(rho), volume(p), volume(dz), &
                              surface(precip), surface(snow), surface(graupel), surface(frozen_fraction), &
                              volume(re_cloud), volume(re_ice), volume(re_snow), volume(dbz)], real(dt, c_double))
  end subroutine

  subroutine run_rrtm(scheme, p_lay, p_lev, t_lay, t_lev, t_sfc, h2o, status, emissivity, band_emissivity, &
                      o3, co2, n2o, co, ch4, o2, ccl4, cfc11, cfc12, cfc22, &
                      cloud_fraction, lwp, iwp, r_liq, d_ice, col_dry, &
                      flux_up, flux_dn, heating, clear_flux_up, clear_flux_dn, clear_heating)
    type(grapes_rrtm), intent(in) :: scheme
    real(wp), intent(in), target :: p_lay(:, :, :), p_lev(:, :, :), t_lay(:, :, :), t_lev(:, :, :), t_sfc(:, :), &
                                    h2o(:, :, :)
    integer, intent(out) :: status
    real(wp), intent(in), target, optional :: emissivity(:, :)
    real(wp), dimension(:, :, :), intent(in), target, optional :: &
      band_emissivity, o3, co2, n2o, co, ch4, o2, ccl4, cfc11, cfc12, cfc22, cloud_fraction, lwp, iwp, r_liq, d_ice, &
      col_dry
    real(wp), dimension(:, :, :), intent(inout), target, optional :: &
      flux_up, flux_dn, heating, clear_flux_up, clear_flux_dn, clear_heating

    status = grapes_rrtm_run(scheme%handle, &
                             [volume(p_lay), volume(p_lev), volume(t_lay), volume(t_lev), surface(t_sfc), &
                              surface(emissivity), volume(band_emissivity), volume(h2o), volume(o3), volume(co2), &
                              volume(n2o), volume(co), volume(ch4), volume(o2), volume(ccl4), volume(cfc11), &
                              volume(cfc12), volume(cfc22), volume(cloud_fraction), volume(lwp), volume(iwp), &
                              volume(r_liq), volume(d_ice), volume(col_dry), volume(flux_up), volume(flux_dn), &
                              volume(heating), volume(clear_flux_up), volume(clear_flux_dn), volume(clear_heating)])
  end subroutine

  subroutine create_helmholtz(solver, patch, dt, alpha, dy, dx, dx_face, coriolis, zeta, terrain, theta, exner, &
                              status, sponge, periodic_x, periodic_y, options)
    type(grapes_helmholtz), intent(inout) :: solver
    type(grapes_patch), intent(in) :: patch
    real(wp), intent(in) :: dt, alpha, dy
    real(wp), intent(in), target :: dx(:), dx_face(:), coriolis(:), zeta(:), terrain(:, :), theta(:, :, :), &
                                    exner(:, :, :)
    integer, intent(out) :: status
    real(wp), intent(in), target, optional :: sponge(:)
    logical, intent(in), optional :: periodic_x, periodic_y
    type(grapes_solver_options), intent(in), optional :: options

    call grapes_helmholtz_destroy(solver%handle)
    status = grapes_helmholtz_create(solver%handle, patch, &
                                     grapes_helmholtz_setup(dt, alpha, dy, line(dx), line(dx_face), line(coriolis), &
                                                            line(zeta), line(sponge), surface(terrain), volume(theta), &
                                                            volume(exner), flag(periodic_x), flag(periodic_y)), options)
  end subroutine

  subroutine run_helmholtz(solver, r_u, r_v, r_w, r_theta, r_pi, u, v, w, theta, pi, status, convergence)
    type(grapes_helmholtz), intent(in) :: solver
    real(wp), dimension(:, :, :), intent(in), target :: r_u, r_v, r_w, r_theta, r_pi
    real(wp), dimension(:, :, :), intent(inout), target :: u, v, w, theta, pi
    integer, intent(out) :: status
    type(grapes_convergence), intent(out), optional :: convergence

    status = grapes_helmholtz_run(solver%handle, &
                                  [volume(r_u), volume(r_v), volume(r_w), volume(r_theta), volume(r_pi)], &
                                  [volume(u), volume(v), volume(w), volume(theta), volume(pi)], convergence)
  end subroutine

  ! The 19 coefficients lie along the first index of `coefficients`, or along the last if `stencil_last`.
  subroutine create_equation(solver, patch, coefficients, status, stencil_last, offsets, column_mass, &
                             periodic_x, periodic_y, options)
    type(grapes_equation), intent(inout) :: solver
    type(grapes_patch), intent(in) :: patch
    real(wp), intent(in), target :: coefficients(:, :, :, :)
    integer, intent(out) :: status
    logical, intent(in), optional :: stencil_last, periodic_x, periodic_y
    integer(c_int), intent(in), target, optional :: offsets(3, 19)
    real(wp), intent(in), target, optional :: column_mass(:, :)
    type(grapes_solver_options), intent(in), optional :: options
    type(grapes_matrix) :: matrix
    integer :: s

    if (size(coefficients, merge(4, 1, flag(stencil_last))) == 19) then  ! otherwise they are reported as missing
      do s = 1, 19
        if (flag(stencil_last)) then
          matrix%coefficients(s) = volume(coefficients(:, :, :, s))
        else
          matrix%coefficients(s) = volume(coefficients(s, :, :, :))
        end if
      end do
    end if
    matrix%column_mass = surface(column_mass)
    if (present(offsets)) matrix%offsets = c_loc(offsets)
    matrix%periodic_x = flag(periodic_x)
    matrix%periodic_y = flag(periodic_y)
    call grapes_equation_destroy(solver%handle)
    status = grapes_equation_create(solver%handle, patch, matrix, options)
  end subroutine

  subroutine run_equation(solver, b, pi, status, convergence)
    type(grapes_equation), intent(in) :: solver
    real(wp), intent(in), target :: b(:, :, :)
    real(wp), intent(inout), target :: pi(:, :, :)
    integer, intent(out) :: status
    type(grapes_convergence), intent(out), optional :: convergence

    status = grapes_equation_run(solver%handle, volume(b), volume(pi), convergence)
  end subroutine

  pure logical(c_bool) function flag(given)
    logical, intent(in), optional :: given

    flag = .false.
    if (present(given)) flag = logical(given, c_bool)
  end function

  type(grapes_array) function volume(a)
    real(wp), intent(in), target, optional :: a(:, :, :)

    volume = grapes_array()
    if (.not. present(a)) return
    if (any(shape(a) == 0)) return
    volume = described(shape(a), c_loc(a(1, 1, 1)), [c_loc(a(min(2, size(a, 1)), 1, 1)), &
                                                     c_loc(a(1, min(2, size(a, 2)), 1)), &
                                                     c_loc(a(1, 1, min(2, size(a, 3))))])
  end function

  type(grapes_array) function surface(a)
    real(wp), intent(in), target, optional :: a(:, :)

    surface = grapes_array()
    if (.not. present(a)) return
    if (any(shape(a) == 0)) return
    surface = described(shape(a), c_loc(a(1, 1)), [c_loc(a(min(2, size(a, 1)), 1)), c_loc(a(1, min(2, size(a, 2))))])
  end function

  type(grapes_array) function line(a)
    real(wp), intent(in), target, optional :: a(:)

    line = grapes_array()
    if (.not. present(a)) return
    if (size(a) > 0) line = described(shape(a), c_loc(a(1)), [c_loc(a(min(2, size(a))))])
  end function

  ! From the address of the first element, and that of the next along each index.
  type(grapes_array) function described(sizes, first, next)
    integer, intent(in) :: sizes(:)
    type(c_ptr), intent(in) :: first, next(:)
    integer :: d

    described = grapes_array(first, storage_size(0._wp)/8)
    do d = 1, size(sizes)
      described%size(d) = sizes(d)
      described%stride(d) = (transfer(next(d), 0_c_intptr_t) - transfer(first, 0_c_intptr_t))/described%precision
    end do
  end function

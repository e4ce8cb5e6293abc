! One step of WSM6 on arrays laid out as WRF's: single precision, (i, k, j), with halos and a spare level.
program microphysics
  use, intrinsic :: iso_c_binding
  use grapes
  implicit none
  include "reference.inc"

  integer, parameter :: its = 1, ite = 11, kts = 1, kte = 31, jts = 1, jte = 4
  integer, parameter :: ims = its - 5, ime = ite + 5, kms = 1, kme = kte + 1, jms = jts - 5, jme = jte + 5
  integer, parameter :: t = 1, qv = 2, qc = 3, qi = 4, qr = 5, qs = 6, qg = 7, rho = 8, p = 9, dz = 10
  character(3), parameter :: names(10) = [character(3) :: "t", "qv", "qc", "qi", "qr", "qs", "qg", "rho", "p", "dz"]
  character(*), parameter :: file = "wsm6.h5"//c_null_char
  real, allocatable :: a(:, :, :, :), rain(:, :)
  real(c_double) :: stored(its:ite, jts:jte, kts:kte)
  type(grapes_wsm6) :: scheme
  type(grapes_wsm6_options) :: options
  integer :: status, n, k

  allocate (a(ims:ime, kms:kme, jms:jme, size(names)), rain(ims:ime, jms:jme))
  do n = 1, size(names)
    call read_reference(file, "dt120_hail/in/"//trim(names(n))//c_null_char, size(stored), stored)
    do k = kts, kte
      a(its:ite, k, jts:jte, n) = real(stored(:, :, k))
    end do
  end do

  options = grapes_wsm6_defaults()
  options%hail = .true.
  call grapes_create(scheme, grapes_patch(nx=ite - its + 1, ny=jte - jts + 1, nz=kte - kts + 1, &
                                          precision=grapes_single, order=grapes_ikj, &
                                          halo_x=its - ims, halo_y=jts - jms, halo_z=kts - kms), status, options)
  if (status /= grapes_ok) error stop grapes_message()

  call grapes_run(scheme, 120.0, a(:, :, :, t), a(:, :, :, qv), a(:, :, :, qc), a(:, :, :, qi), a(:, :, :, qr), &
                  a(:, :, :, qs), a(:, :, :, qg), a(:, :, :, rho), a(:, :, :, p), a(:, :, :, dz), status, precip=rain)
  if (status /= grapes_ok) error stop grapes_message()
  call grapes_destroy(scheme)

  do n = t, qg
    do k = kts, kte
      stored(:, :, k) = a(its:ite, k, jts:jte, n)
    end do
    call check_reference(file, "dt120_hail/out/"//trim(names(n))//c_null_char, size(stored), stored, 1d-4)
  end do
  call check_reference(file, "dt120_hail/out/precip"//c_null_char, size(stored(:, :, kts)), &
                       real(rain(its:ite, jts:jte), c_double), 1d-4)
end program

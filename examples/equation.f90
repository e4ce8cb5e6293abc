! The Helmholtz equation of a model that builds its own 19 coefficients, here as (coefficient, i, k, j) from the top down.
program equation
  use, intrinsic :: iso_c_binding
  use grapes
  implicit none
  include "reference.inc"

  integer, parameter :: nx = 13, ny = 11, nz = 9
  character(*), parameter :: file = "helmholtz.h5"//c_null_char
  real(c_double), allocatable :: stored(:, :, :, :), a(:, :, :, :)
  real(c_double) :: b(nx, nz, ny), pi(nx, nz, ny), plain(nx, ny, nz)
  integer(c_int) :: offsets(3, 19)
  type(grapes_equation) :: solver
  type(grapes_solver_options) :: options
  type(grapes_convergence) :: convergence
  integer :: status, s, di, dj, dk

  allocate (stored(nx, ny, nz, 19))
  call read_reference(file, "box/coefficients"//c_null_char, size(stored), stored)
  call read_reference(file, "box/rhs"//c_null_char, size(plain), plain)
  a = reshape(stored(:, :, nz:1:-1, :), [19, nx, nz, ny], order=[2, 4, 3, 1])
  b = reshape(plain(:, :, nz:1:-1), shape(b), order=[1, 3, 2])

  ! Any order of the coefficients will do. This one starts on the level below, which has the next higher index.
  s = 0
  do dk = 1, -1, -1
    do dj = -1, 1
      do di = -1, 1
        if (di*dj*dk /= 0) cycle
        s = s + 1
        offsets(:, s) = [di, dj, dk]
      end do
    end do
  end do

  options = grapes_solver_defaults()
  options%tolerance = 1d-12
  call grapes_create(solver, grapes_patch(nx, ny, nz, grapes_double, order=grapes_ikj, levels=grapes_from_top), &
                     a, status, offsets=offsets, periodic_x=.true., periodic_y=.true., options=options)
  if (status /= grapes_ok) error stop grapes_message()

  call grapes_run(solver, b, pi, status, convergence)
  if (status /= grapes_ok) error stop grapes_message()
  print "(i0, a)", convergence%iterations, " iterations"
  call grapes_destroy(solver)

  plain = reshape(pi(:, nz:1:-1, :), shape(plain), order=[1, 3, 2])
  call check_reference(file, "box/out/pi"//c_null_char, size(plain), plain, 1d-8)
end program

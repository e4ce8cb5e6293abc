  interface  ! reference.h
    subroutine read_reference(file, variable, count, values) bind(c)
      import
      character(kind=c_char), intent(in) :: file(*), variable(*)
      integer(c_int), value :: count
      real(c_double), intent(out) :: values(*)
    end subroutine
    subroutine check_reference(file, variable, count, values, tolerance) bind(c)
      import
      character(kind=c_char), intent(in) :: file(*), variable(*)
      integer(c_int), value :: count
      real(c_double), intent(in) :: values(*)
      real(c_double), value :: tolerance
    end subroutine
  end interface

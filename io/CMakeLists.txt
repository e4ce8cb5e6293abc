find_package(HDF5 REQUIRED COMPONENTS C HL)

add_library(grapes_io STATIC atmosphere.cpp atomic_file.cpp catalogue.cpp damage_guard.cpp gridded.cpp hdf5_reader.cpp
            hdf5_writer.cpp interpolated.cpp output.cpp placement.cpp range.cpp restart.cpp sounding.cpp source.cpp text.cpp
            units.cpp readers/grads.cpp readers/grads_descriptor.cpp readers/own.cpp readers/recognise.cpp readers/soundings.cpp)
add_library(grapes::io ALIAS grapes_io)
target_include_directories(grapes_io PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(grapes_io PUBLIC grapes::plain hdf5::hdf5 hdf5::hdf5_hl PRIVATE rt INTERFACE $<LINK_ONLY:grapes::dynamics>)

# Adds the sources that need a library if it is found, and otherwise the one that refuses its files.
function(grapes_optional_reader library refusal)
  find_path(GRAPES_${library}_INCLUDE ${library}.h)
  find_library(GRAPES_${library}_LIBRARY ${library})
  if(GRAPES_${library}_INCLUDE AND GRAPES_${library}_LIBRARY)
    target_sources(grapes_io PRIVATE ${ARGN})
    target_include_directories(grapes_io SYSTEM PRIVATE ${GRAPES_${library}_INCLUDE})
    target_link_libraries(grapes_io PRIVATE ${GRAPES_${library}_LIBRARY})
  else()
    message(STATUS "Without ${library}, so its files will be refused")
    target_sources(grapes_io PRIVATE ${refusal})
  endif()
endfunction()
grapes_optional_reader(netcdf readers/no_netcdf.cpp readers/cf.cpp readers/classic_header.cpp readers/ecrad.cpp
                       readers/netcdf_file.cpp readers/wrf.cpp)
grapes_optional_reader(eccodes readers/no_grib.cpp readers/grib.cpp)

# So that the refusals are compiled and linted in a full build too.
add_library(grapes_io_refusals OBJECT readers/no_grib.cpp readers/no_netcdf.cpp)
target_link_libraries(grapes_io_refusals PRIVATE grapes::io)

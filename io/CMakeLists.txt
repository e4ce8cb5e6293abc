find_package(HDF5 REQUIRED COMPONENTS C HL)

add_library(grapes_io STATIC atmosphere.cpp atomic_file.cpp gridded.cpp hdf5_reader.cpp hdf5_writer.cpp output.cpp range.cpp
            source.cpp wrf.cpp)
add_library(grapes::io ALIAS grapes_io)
target_include_directories(grapes_io PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(grapes_io PUBLIC grapes::plain hdf5::hdf5 hdf5::hdf5_hl INTERFACE $<LINK_ONLY:grapes::dynamics>)

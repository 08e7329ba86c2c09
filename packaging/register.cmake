# Run at installation. An .icd file holds an absolute path, so it can be written only now. Loaders
# read /etc/OpenCL/vendors, which is ours to write only for the system's own prefixes.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
set(vendors "${prefix}/etc/OpenCL/vendors")
if(prefix STREQUAL "/usr" OR prefix STREQUAL "/usr/local")
  set(vendors /etc/OpenCL/vendors)
endif()
file(WRITE "${scratch}/belay.icd" "${prefix}/lib/belay/libbelay.so\n")
# INSTALL skips a file whose time matches to the second, whatever it holds.
file(REMOVE "$ENV{DESTDIR}${vendors}/belay.icd")
file(INSTALL "${scratch}/belay.icd" DESTINATION "${vendors}")
file(REMOVE "${scratch}/belay.icd")

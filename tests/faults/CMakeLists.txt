# fault_test(NAME RUNNER_OPTION...): the cases, built and run as a user's programs would be.
function(fault_test name)
  if(BELAY_SANITIZE)
    list(PREPEND ARGN --sanitized)
  endif()
  belay_test(faults/${name} ${CMAKE_CURRENT_SOURCE_DIR}/run.py --belay ${BELAY_BIN_DIR}/belay ${ARGN})
  if(BELAY_SANITIZE)
    # The cases must load the sanitizer's runtime for Belay, but are faulty on purpose.
    set_property(TEST faults/${name} APPEND PROPERTY ENVIRONMENT
                 "CFLAGS=-Wl,--no-as-needed -lasan" ASAN_OPTIONS=detect_leaks=0)
  endif()
endfunction()

set(host_kinds host-out-of-bounds,host-use-after-free,host-misaligned,host-inaccessible)
string(APPEND host_kinds ,invalid-handle,mapped-use,api-error,unflushed-poll,deadlock)
string(APPEND host_kinds ,queue-race,host-race,leak,none)

fault_test(host --kinds ${host_kinds})
block()
  belay_skip_if_sanitized("PoCL leaks, and is slow under the sanitizers")
  # PoCL's own threads do not survive a fork.
  fault_test(pocl --args --driver=/etc/OpenCL/vendors/pocl.icd --kinds ${host_kinds}
             --skip fork-after-init)
  fault_test(pocl-kernel --args --driver=/etc/OpenCL/vendors/pocl.icd
             --kinds out-of-bounds,null-access,misaligned-access,read-only-write)
  set(mirrored --args --driver=/etc/OpenCL/vendors/pocl.icd
      --kinds data-race,uninitialized-read,barrier-divergence)
  fault_test(pocl-mirror ${mirrored})
  fault_test(pocl-mirror-replay --replay ${mirrored})
  fault_test(pocl-readback --args --driver=/etc/OpenCL/vendors/pocl.icd
             --dir ${CMAKE_CURRENT_SOURCE_DIR}/kinds
             grid-axes-swapped global-size-rounded-down mask-lacks-its-else)
endblock()

set(kernel_kinds out-of-bounds,null-access,misaligned-access,read-only-write,barrier-divergence)
string(APPEND kernel_kinds ,stack-overflow,kernel-timeout,data-race,uninitialized-read)
fault_test(kernel --kinds ${kernel_kinds})
fault_test(kernel-replay --replay --kinds ${kernel_kinds})

# folder_tests(FOLDER RUNNER_OPTION...): each case of FOLDER, with every check and with the defaults.
function(folder_tests folder)
  file(GLOB cases CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(case ${cases})
    get_filename_component(name ${case} NAME_WE)
    set(options --dir ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${ARGN} ${name})
    fault_test(${folder}/${name} ${options})
    fault_test(${folder}/${name}/defaults --defaults ${options})
  endforeach()
endfunction()

folder_tests(sound)
block()
  belay_skip_if_sanitized("PoCL leaks, and is slow under the sanitizers")
  folder_tests(sound-vendor --args --driver=/etc/OpenCL/vendors/pocl.icd)
endblock()

block()
  belay_skip_if_sanitized("their programs are not linked with the sanitizer")
  belay_unittests(faults/waiting waiting_test.py)
  belay_unittests(faults/types types_test.py)
endblock()

# The misuses among the cases below: by default, from a capture, and on a vendor's driver.
set(misuses --dir ${CMAKE_CURRENT_SOURCE_DIR}/kinds --kinds image-misuse,write-only-read,unwaited-copy)
set(costly --skip last-prefetch-never-awaited) # not found by default
fault_test(misuses-defaults --defaults ${misuses} ${costly})
fault_test(misuses-replay --replay ${misuses},member-overrun)
block()
  belay_skip_if_sanitized("PoCL leaks, and is slow under the sanitizers")
  set(pocl --args --driver=/etc/OpenCL/vendors/pocl.icd)
  fault_test(misuses-pocl --defaults ${pocl} ${misuses} ${costly})
  fault_test(misuses-pocl-mirror ${pocl} ${misuses},member-overrun)
  fault_test(misuses-pocl-correct --defaults ${pocl} --dir ${CMAKE_CURRENT_SOURCE_DIR}/kinds
             images-used-as-they-allow parts-of-write-only-vectors copies-awaited-in-every-way)
endblock()

# Mistakes that a CPU device hides. A case names the options that it needs.
file(GLOB cases CONFIGURE_DEPENDS kinds/*.c)
foreach(case ${cases})
  get_filename_component(name ${case} NAME_WE)
  fault_test(kinds/${name} --dir ${CMAKE_CURRENT_SOURCE_DIR}/kinds ${name})
endforeach()
block()
  belay_skip_if_sanitized("PoCL leaks, and is slow under the sanitizers")
  fault_test(custody-pocl --args --driver=/etc/OpenCL/vendors/pocl.icd
             --dir ${CMAKE_CURRENT_SOURCE_DIR}/kinds host-ptr-read-without-map
             view-written-after-unmap result-used-before-read-ends
             host-ptr-on-stack-read-in-one-place)
endblock()
set(suspect --dir ${CMAKE_CURRENT_SOURCE_DIR}/kinds --kinds nan-origin,undefined-arithmetic)
fault_test(suspect-replay --replay ${suspect})
block()
  belay_skip_if_sanitized("PoCL leaks, and is slow under the sanitizers")
  fault_test(suspect-mirror --args --driver=/etc/OpenCL/vendors/pocl.icd ${suspect})
endblock()

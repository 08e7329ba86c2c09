# Real OpenCL programs from Debian.
belay_skip_if_sanitized("a program without the sanitizers cannot load a driver that has them")

set(here ${CMAKE_CURRENT_SOURCE_DIR})
belay_test(clients/clinfo ${here}/clinfo.sh)
belay_test(clients/clinfo-under-run ${BELAY_BIN_DIR}/belay run ${here}/clinfo.sh)
belay_test(clients/pyopencl ${here}/pyopencl_check.py)
belay_test(clients/pyopencl-generated ${here}/pyopencl_generated.py)
foreach(sync no yes)
  set(run ${BELAY_BIN_DIR}/belay run --sync=${sync})
  belay_test(clients/pyopencl-fault/sync-${sync} ${run} ${here}/pyopencl_fault.py)
  belay_test(clients/pyopencl-fault/pocl-sync-${sync} ${run} --driver=/etc/OpenCL/vendors/pocl.icd
             ${here}/pyopencl_fault.py)
endforeach()
belay_test(clients/piglit /usr/bin/python3 ${here}/piglit.py --every 16
           --group custom --group program --group build --group execute --group atomic
           --group generated)

block()
  belay_skip("it takes minutes, so it is run by hand")
  belay_test(clients/clblast ${here}/clblast.sh)
  belay_test(clients/hashcat ${here}/hashcat.sh)
endblock()

# Real OpenCL programs from Debian. clblast.sh and hashcat.sh take minutes, so they are run by hand.
# A program that was built without the sanitizers cannot load a driver that was built with them.
if(BELAY_SANITIZE)
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
belay_test(clients/clinfo ${here}/clinfo.sh)
belay_test(clients/clinfo-under-run ${BELAY_BIN_DIR}/belay run ${here}/clinfo.sh)
belay_test(clients/pyopencl ${here}/pyopencl_check.py)
belay_test(clients/piglit /usr/bin/python3 ${here}/piglit.py --every 16
           --group custom --group program --group build --group execute --group atomic
           --group generated)

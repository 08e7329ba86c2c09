belay_opencl_tests()
target_compile_definitions(runtime_process_test PRIVATE BELAY_DRIVER="$<TARGET_FILE:belay_driver>")

# These link the runtime itself: to pass it handles that a loader would read through, to fail its
# allocations, and to read its refusals.
add_subdirectory(linked)

# They share one cache, as the machines of a cluster do.
block()
  belay_skip_if_sanitized("ASan does not work under QEMU")
  foreach(cpu qemu64 Nehalem SandyBridge)
    belay_test(runtime/arithmetic-on-${cpu} qemu-x86_64 -cpu ${cpu} $<TARGET_FILE:runtime_arithmetic_test>)
  endforeach()
endblock()

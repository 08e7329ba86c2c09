belay_room(program USES belay_report belay_base PkgConfig::XXHASH m)
target_compile_definitions(belay_program PUBLIC
  BELAY_CLANG="${LLVM_BINDIR}/clang" BELAY_LLVM_LIBRARY="${LLVM_LIBRARY}")

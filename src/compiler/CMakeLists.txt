belay_room(compiler USES belay_program LLVM m EXCEPT main.c)

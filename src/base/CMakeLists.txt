belay_room(base USES Threads::Threads ${CMAKE_DL_LIBS})

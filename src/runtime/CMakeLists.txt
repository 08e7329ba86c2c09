belay_room(runtime USES belay_cpu belay_program belay_report)

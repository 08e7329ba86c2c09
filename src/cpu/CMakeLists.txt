belay_room(cpu USES belay_program belay_report)

belay_room(cpu USES belay_launch belay_program belay_report)

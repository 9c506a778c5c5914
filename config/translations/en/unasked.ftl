look_put_off = This look was put off, so that the budget lasts all day.
reminder_from = Your reminder from { $room }:

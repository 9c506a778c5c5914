### Model-translated from the English.

look_put_off = Dieser Blick wurde verschoben, damit das Budget den ganzen Tag reicht.
reminder_from = Deine Erinnerung aus { $room }:

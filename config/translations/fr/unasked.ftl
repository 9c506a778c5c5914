### Model-translated from the English.

look_put_off = Ce coup d’œil a été reporté pour que le budget dure toute la journée.
reminder_from = Ton rappel de { $room } :

### Model-translated from the English.

look_put_off = Este vistazo se ha aplazado para que el presupuesto dure todo el día.
reminder_from = Tu recordatorio de { $room }:

### Model-translated from the English.

look_put_off = Esta olhada foi adiada para que o orçamento dure o dia todo.
reminder_from = Seu lembrete de { $room }:

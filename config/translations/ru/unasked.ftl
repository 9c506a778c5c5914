### Model-translated from the English.

look_put_off = Этот просмотр отложен, чтобы бюджета хватило на весь день.
reminder_from = Ваше напоминание из чата { $room }:

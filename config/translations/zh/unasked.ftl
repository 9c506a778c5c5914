### Model-translated from the English.

look_put_off = 这次查看已推迟，以便额度够用一整天。
reminder_from = 你在 { $room } 设置的提醒：

### Model-translated from the English.

look_put_off = 予算が一日もつように、今回の確認は延期しました。
reminder_from = { $room } で設定したリマインダー：

### Model-translated from the English.

day_of_the_week = { $number ->
        [1] 月曜
        [2] 火曜
        [3] 水曜
        [4] 木曜
        [5] 金曜
        [6] 土曜
       *[7] 日曜
    }
calendar_date = { $year }/{ $month }/{ $day }
in_seconds = { $count } 秒

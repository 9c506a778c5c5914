### Model-translated from the English.

day_of_the_week = { $number ->
        [1] 周一
        [2] 周二
        [3] 周三
        [4] 周四
        [5] 周五
        [6] 周六
       *[7] 周日
    }
calendar_date = { $year }年{ $month }月{ $day }日
in_seconds = { $count } 秒

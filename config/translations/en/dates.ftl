day_of_the_week = { $number ->
        [1] Mon
        [2] Tue
        [3] Wed
        [4] Thu
        [5] Fri
        [6] Sat
       *[7] Sun
    }
calendar_date = { $year }-{ $month }-{ $day }
in_seconds = { $count } s

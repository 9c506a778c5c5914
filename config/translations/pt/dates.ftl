### Model-translated from the English.

day_of_the_week = { $number ->
        [1] seg.
        [2] ter.
        [3] qua.
        [4] qui.
        [5] sex.
        [6] sáb.
       *[7] dom.
    }
calendar_date = { $day }/{ $month }/{ $year }
in_seconds = { $count } s

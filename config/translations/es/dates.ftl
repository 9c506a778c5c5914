### Model-translated from the English.

day_of_the_week = { $number ->
        [1] lun
        [2] mar
        [3] mié
        [4] jue
        [5] vie
        [6] sáb
       *[7] dom
    }
calendar_date = { $day }/{ $month }/{ $year }
in_seconds = { $count } s

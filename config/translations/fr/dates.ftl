### Model-translated from the English.

day_of_the_week = { $number ->
        [1] lun.
        [2] mar.
        [3] mer.
        [4] jeu.
        [5] ven.
        [6] sam.
       *[7] dim.
    }
calendar_date = { $day }/{ $month }/{ $year }
in_seconds = { $count } s

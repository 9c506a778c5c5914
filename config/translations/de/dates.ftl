### Model-translated from the English.

day_of_the_week = { $number ->
        [1] Mo.
        [2] Di.
        [3] Mi.
        [4] Do.
        [5] Fr.
        [6] Sa.
       *[7] So.
    }
calendar_date = { $day }.{ $month }.{ $year }
in_seconds = { $count } s

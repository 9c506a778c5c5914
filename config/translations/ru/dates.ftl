### Model-translated from the English.

day_of_the_week = { $number ->
        [1] пн
        [2] вт
        [3] ср
        [4] чт
        [5] пт
        [6] сб
       *[7] вс
    }
calendar_date = { $day }.{ $month }.{ $year }
in_seconds = { $count } с

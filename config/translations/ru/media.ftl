### Model-translated from the English.

could_not_read = Не удалось прочитать { $what }: { $why }.
could_not_attach = Не удалось приложить { $what }: { $why }.
cannot_see = Моя модель не видит картинок или отклонила эту.
canvas_full = На холсте уже { $pages } { $pages ->
        [one] страница
        [few] страницы
       *[many] страниц
    }, больше рисовать негде. Удалите часть на странице Canvas в консоли.
not_delivered = Не удалось отправить { $what }: { $why }.

could_not_read_that = Не удалось это прочитать: { $why }.

unread_too_large = превышен предел в { $megabytes } МБ
unread_not_downloaded = загрузка не удалась
unread_unknown_kind = я не умею читать файлы такого типа
unread_video = я не умею смотреть видео
unread_no_transcriber = у меня не настроено распознавание речи
unread_not_transcribed = слов не разобрать
unread_damaged = файл повреждён
unread_too_many_pixels = слишком много пикселей
unread_too_large_unpacked = после распаковки файл слишком велик
unread_locked = файл защищён паролем
unread_no_text = в файле нет текста, возможно, это скан
unread_unextractable = текст не извлекается
unread_too_slow = чтение заняло слишком много времени
unread_unavailable = файл не открывается

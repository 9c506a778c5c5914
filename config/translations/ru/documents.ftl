### Model-translated from the English.

read_in_part = Файл { $name } прочитан не полностью: { $why }.
read_that_in_part = Файл прочитан не полностью: { $why }.

left_out_rest_of_text = он слишком длинный, поэтому конец пропущен
left_out_sheets = эти листы обрезаны: { $names }
left_out_unreadable_pages = не удалось разобрать эти страницы: { $pages }
left_out_scanned_pages = за раз я могу посмотреть лишь несколько отсканированных страниц, и эти пропущены: { $pages }
left_out_lower_part = изображение слишком высокое, поэтому его нижняя часть пропущена

remedy_other_format = Отправьте изображение в JPEG или PNG, а документ — в PDF, DOCX, XLSX или простым текстом.
remedy_smaller_file = Отправьте нужную часть файлом поменьше.
remedy_fewer_pixels = Отправьте уменьшенную копию или снимок экрана.
remedy_no_password = Отправьте копию без пароля.
remedy_screenshots = Отправьте снимки экрана с нужными страницами.
remedy_send_again = Попробуйте отправить ещё раз.

zone_not_understood = Я не понимаю часовой пояс «{ $written }» в USER.md, поэтому время и напоминания считаются по { $used }. Укажите там название вроде `Europe/Berlin` или назовите свой город и попросите меня исправить запись.

### Model-translated from the English.

ask_to_make_picture = Отправить это в { $models }, чтобы создать изображение? Мне попались посторонние тексты или изображения, поэтому проверьте, нет ли здесь личного.
a_picture = изображение
privacy_of_pictures = Чтобы создать или изменить изображение, я отправляю его описание и нужные фото сюда: { $providers }.
replace_picture_model = Последний день работы этой модели у провайдера — { $day }. Выберите другую в `agents.defaults.imageGenerationModel`.

### Model-translated from the English.

ask_to_make_picture = 把这些内容发给 { $models } 来生成图片吗？我读过外部的文字或图片，请确认其中没有隐私信息。
a_picture = 生成图片
privacy_of_pictures = 生成或编辑图片时，我会把描述和所用的照片发给：{ $providers }。
replace_picture_model = 服务商提供这个模型的最后一天是 { $day }。请在 `agents.defaults.imageGenerationModel` 中另选一个。

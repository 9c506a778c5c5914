### Model-translated from the English.

could_not_read = 我没能读取{ $what }：{ $why }。
could_not_attach = 没能附上 { $what }：{ $why }。
cannot_see = 我的模型看不了图片，或者拒绝了这一张。
canvas_full = 画布已有 { $pages } 个页面，无法再添加。请在控制台的 Canvas 页面删除一些。
not_delivered = 没能发送 { $what }：{ $why }。

could_not_read_that = 我没能读取这条消息：{ $why }。

unread_too_large = 它超过了 { $megabytes } MB 的上限
unread_not_downloaded = 下载失败
unread_unknown_kind = 我不支持这种文件
unread_video = 我看不了视频
unread_no_transcriber = 还没有配置语音识别
unread_not_transcribed = 没能识别出内容
unread_damaged = 文件已损坏
unread_too_many_pixels = 它的像素太多
unread_too_large_unpacked = 它展开后太大
unread_locked = 它有密码保护
unread_no_text = 里面没有文字，可能是扫描件
unread_unextractable = 无法提取其中的文字
unread_too_slow = 读取超时
unread_unavailable = 无法打开它

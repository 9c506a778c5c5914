### Model-translated from the English.

read_in_part = { $name } 我只读了一部分：{ $why }。
read_that_in_part = 这个文件我只读了一部分：{ $why }。

left_out_rest_of_text = 它太长，结尾没有读到
left_out_sheets = 这些工作表没有读完：{ $names }
left_out_unreadable_pages = 这些页无法识别：{ $pages }
left_out_scanned_pages = 我一次只能看几页扫描件，这些页没有看到：{ $pages }
left_out_lower_part = 图片太长，下半部分没有看到

remedy_other_format = 图片请用 JPEG 或 PNG，文档请用 PDF、DOCX、XLSX 或纯文本。
remedy_smaller_file = 请把需要的部分另存为较小的文件再发。
remedy_fewer_pixels = 请发一张小一些的图片，或者它的截图。
remedy_no_password = 请发一份没有密码的副本。
remedy_screenshots = 请把需要的页面截图发来。
remedy_send_again = 请再发一次试试。

zone_not_understood = 我看不懂 USER.md 里的时区“{ $written }”，所以时间和提醒按 { $used } 计算。请在那里写上 `Europe/Berlin` 这样的名称，或者告诉我你所在的城市，让我来改。

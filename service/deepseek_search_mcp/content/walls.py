"""Recognises a short page that stands in front of the real one: a captcha, a login form or a JavaScript shell."""

import re
from enum import Enum

_LONGEST_WALL = 1200
_LONGEST_KNOWN_CHECK, _LONGEST_BARE_CHECK = 3000, 300
_OTHER_TEXT_ALLOWED = 60  # In UTF-8 bytes, which measure English and Chinese about equally.


class Wall(Enum):
    CAPTCHA = "a captcha or bot check"
    LOGIN = "a login wall"
    JAVASCRIPT = "an empty shell that needs JavaScript"


# A wall speaks to its visitor, so each phrase must start a sentence. An article about walls only mentions them.
_START = r"(?:(?:sorry|oops)\W+)?(?:to \w+(?: [\w']+){0,6}, )?(?:please |you(?:'ll| will)? (?:need to|must|have to) )?"
_CHINESE_START = r"(?:[^，,]{0,16}[，,])?(?:请|請|您?需要?|您?必须)?先?"
_PHRASES = {
    Wall.CAPTCHA: (
        r"(?:verify|verifying|confirm|prove)(?: that)? you(?: are|'re) (?:a human|human|not a (?:ro)?bot)"
        r"|are you a (?:human|robot)|i(?: a|')m not a robot|checking (?:your browser|if the site connection)"
        r"|(?:complete|solve|completing) (?:the|this) (?:\w+ ){0,2}(?:captcha|challenge|check|puzzle|verification)"
        r"|(?:our systems|we)(?: have|'ve)? detected unusual|press (?:&|and) hold(?:$| to confirm)"
        r"|(?:enter|type) the characters"
        r"|just a moment|attention required|performing security verification|you(?: have|'ve) been blocked"
        r"|(?:making sure|sign in to confirm) you(?: are|'re) not a bot|you are unable to access"
        r"|we (?:just )?need to make sure you|\S+ needs to review the security of your connection",
        r"(?:完成|进行|通过)[^，,]{0,6}[验驗][证證]|(?:百度)?安全[验驗][证證]$|人机验证$|(?:按住|向右)?[拖滑]动[^，,]{0,6}(?:滑块|验证)"
        r"|输入[^，,]{0,6}验证码|(?:当前)?环境异常|正在(?:验证|检查)您"
        r"|正在[确確][认認][你您]是不是[机機]器人|(?:系统)?(?:检测到|监测到|您当前|您的|你的)[^，,]{0,12}(?:异常|频繁)"
        r"|(?:访问|请求)过于频繁(?:$|[，,]请)",
    ),
    Wall.LOGIN: (
        r"(?:log ?in|sign in|sign up|be (?:logged|signed) in)(?: or [\w ]{3,25})? to "
        r"(?:continue|view|see|read|access|keep)"
        r"|subscribe to (?:continue|keep|read)|(?:login|sign.in|authentication) required"
        r"|this (?:content|page|article) is (?:only )?(?:available )?(?:only )?(?:to|for) (?:\w+.in |registered )?"
        r"(?:subscribers|members|users)|(?:log ?in|sign in) first$",
        r"登[录陆入錄](?:后|後|才能|即可|以)[^，,]{0,6}(?:查看|继续|繼續|访问|阅读|浏览)|(?<=[请請先])登[录陆入錄]$|您?[还尚]?未登录|扫码登录",
    ),
    Wall.JAVASCRIPT: (
        r"(?:enable|turn on|activate) (?:javascript|js)\b(?! to (?:view|see) the comments)"
        r"|javascript (?:is |must be |needs to be |seems to be )?"
        r"(?:required|disabled|enabled|not available|turned)"
        r"|(?:this|the|our) (?:web)?(?:site|page|app|application) (?:requires|needs) javascript"
        r"|.{0,60}(?:doesn't|does not|won't) work (?:properly )?without javascript"
        r"|we(?: have|'ve)? detected that javascript|your browser does(?:n't| not) support javascript",
        r"(?:在浏览器中)?(?:启用|开启|打开|允许|啟用)[^，,]{0,6}javascript|[本该此][^，,]{0,4}需要[^，,]{0,4}javascript"
        r"|您的浏览器(?:不支持|禁用了|未[启开][用启]) ?javascript",
    ),
}
_PATTERNS = {
    wall: re.compile(f"{_START}(?:{english})|{_CHINESE_START}(?:{chinese})")
    for wall, (english, chinese) in _PHRASES.items()
}
# The bot checks of Anubis, Fastly and Imperva explain themselves at length, so each is known by its own sentences.
_CHECK_TITLE = re.compile(
    r"(?:making sure you're not a bot|checking your browser|正在[确確][认認][你您]是不是[机機]器人|client challenge"
    r"|pardon our interruption|just a moment|attention required!? \| cloudflare|human verification)[.…!！]*"
)
_CHECK_SENTENCE = re.compile(
    r"you are seeing this because the administrator of this website has set up|anubis is a compromise"
    r"|(?:please note that )?anubis (?:requires the use of|could not load)|this website is running anubis"
    r"|protected by anubis|please wait a moment while we ensure the security|your browser runs a short check"
    r"|(?:sadly, )?you must enable javascript to get past|why am i seeing this$"
    r"|您会看到这个画面，是因为网站管理员|anubis 是一种折中|请注意，anubis 需要|这个网站正在运行的 anubis"
    r"|本网站由 ?anubis|请稍等，我们需要在继续之前检查|很遗憾，您必须启用 ?javascript|为什么我会看到这个$"
    r"|a required part of this site couldn't load|this may be due to a browser extension"
    r"|(?:as you were browsing.{0,60} )?something about your browser made us think|you're a power user moving"
    r"|request unsuccessful$|incapsula incident id|powered by (?:imperva|incapsula)"
    r"|additional security check is required|this request was blocked by (?:our|the) security"
)
# A page that helps with JavaScript has a title that says so, or steps.
_HELP_TITLE = re.compile(r"how (?:to|do i)|javascript (?:in|on|for) (?!your browser)|如何|怎[么样]|方法|教程|步骤")
_STEP = re.compile(r"(?m)^\W*\d[.)、]|\b(?:click|select|tap|choose|open|go to) |点击|选择|进入|打开(?! ?javascript)")
_SETTINGS = re.compile("settings|preferences|options|设置|选项")
_BOILERPLATE = re.compile(
    r"ray id|cloudflare|©|your (?:browser|ip|network)|ip address|a few seconds|try again|enable it|^protected by"
    r"|security (?:service|solution)|trigger this block|site owner|been blocked|resolve this|刷新|重试|反馈"
)
_FORM_LABEL = re.compile(
    r"password|e-?mail|user ?name|sign (?:in|up)|log ?in|account|privacy|terms|cookies|loading|remember me"
    r"|密码|账号|注册|登录|隐私|协议|手机号"
)
_LOGIN_FORM = re.compile(r"(?m)^\W*(?:password|密码)\W*$")
_SENTENCE_BREAK = re.compile(r"\n|[.!?…]+(?:\s|$)|[。！？|]")
_LONGEST_BOILERPLATE, _LONGEST_LABEL = 200, 26


def find_wall(text: str, title: str = "") -> Wall | None:
    if len(text) > _LONGEST_KNOWN_CHECK:
        return None
    text, title = (each.lower().replace("’", "'").strip() for each in (text, title[:300]))
    sentences = [part.strip(" \t#*_>-[]") for part in _SENTENCE_BREAK.split(text)]
    first = next(filter(None, sentences), "")
    signs = {found[0] for sentence in sentences if (found := _CHECK_SENTENCE.match(sentence))}
    has_title = any(_CHECK_TITLE.fullmatch(each) for each in (title, first))
    is_bare = len(text) <= _LONGEST_BARE_CHECK
    if len(signs) + has_title > 1 or (is_bare and (_CHECK_TITLE.fullmatch(title) or _CHECK_SENTENCE.match(first))):
        return Wall.CAPTCHA
    wall = _wall_by_phrases(text, sentences) if len(text) <= _LONGEST_WALL else None
    is_help = any("javascript" in each and _HELP_TITLE.search(each) for each in (title, first))
    is_help |= len(_STEP.findall(text)) > 1 and _SETTINGS.search(text) is not None
    return None if wall is Wall.JAVASCRIPT and is_help else wall


def _wall_by_phrases(text: str, sentences: list[str]) -> Wall | None:
    walls = [Wall.LOGIN] if _LOGIN_FORM.search(text) and _FORM_LABEL.search(_LOGIN_FORM.sub("", text)) else []
    wall_bytes = other_bytes = 0
    for sentence in sentences:
        size = len(sentence.encode(errors="ignore"))
        is_boilerplate = size <= _LONGEST_BOILERPLATE and _BOILERPLATE.search(sentence)
        is_label = size <= _LONGEST_LABEL and _FORM_LABEL.search(sentence)
        if wall := next((wall for wall, pattern in _PATTERNS.items() if pattern.match(sentence)), None):
            walls.append(wall)
            wall_bytes += size
        elif not (is_boilerplate or is_label):
            other_bytes += size
    if not walls or other_bytes > max(_OTHER_TEXT_ALLOWED, wall_bytes):
        return None
    return min(walls, key=list(Wall).index)

import pytest

from deepseek_search_mcp.content.walls import Wall, find_wall


@pytest.mark.parametrize(
    ("wall", "text"),
    [
        (Wall.CAPTCHA, "Just a moment...\n\nEnable JavaScript and cookies to continue"),
        (Wall.CAPTCHA, "# shop.example\n\nVerify you are human by completing the action below.\n\nRay ID: 8f1"),
        (Wall.CAPTCHA, "Please complete the security check to access example.com"),
        (Wall.CAPTCHA, "环境异常\n\n当前环境异常，完成验证后即可继续访问。\n\n去验证"),
        (Wall.CAPTCHA, "安全验证\n\n请按住滑块，拖动到最右边"),
        (Wall.LOGIN, "Sign in to continue\n\nEmail\n\nPassword\n\nForgot your password?"),
        (Wall.LOGIN, "You must be logged in to view this page."),
        (Wall.LOGIN, "请登录后查看完整内容\n\n手机号\n\n注册账号"),
        (Wall.JAVASCRIPT, "You need to enable JavaScript to run this app."),
        (Wall.JAVASCRIPT, "We’re sorry but shop doesn’t work properly without JavaScript enabled. Please enable it."),
        (Wall.JAVASCRIPT, "请启用 JavaScript 以继续使用本网站。"),
        (None, "# Example\n\nThis domain is for use in examples.\n\nSign in"),
        (Wall.LOGIN, "Sign in\nEmail\nPassword\nForgot password?"),
        (Wall.LOGIN, "请先登录"),
        (Wall.CAPTCHA, "Making sure you're not a bot!\nLoading..."),
        (Wall.CAPTCHA, "系统检测到您的网络环境存在异常，请稍后重试"),
        (Wall.JAVASCRIPT, "JavaScript required"),
        (None, "Closed today."),
        (None, "故障公告\n今日上午机房网络出现异常，现已恢复。"),
        (None, "# 接口说明\n请求参数异常时返回 400。\n请求过于频繁时返回 429。"),
        (None, "# Reset\nPress and hold the power button for ten seconds."),
        (None, "# Status\nAll systems operational.\nSubscribe to see updates"),
        (None, "# Reset your password\nLog in to your account.\nEnter the new password twice."),
        (None, 'A captcha asks you to "verify you are human". Many sites add one to keep bots out.'),
        (None, "验证码是一种区分用户是计算机还是人的程序。"),
        (
            None,
            "Release 2.1 is out. It starts faster, and fixes a crash on an empty file.\n\nEnable JavaScript.",
        ),
        (None, "Verify you are human. " + "That sentence greets millions of people every day. " * 40),
    ],
)
def test_walls_and_real_pages(wall, text):
    assert find_wall(text) is wall


EXPLANATION = "The check protects the server, and it costs a single visitor very little. " * 20


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Making sure you're not a bot!", f"Loading...\n\nAnubis is a compromise. {EXPLANATION}"),
        ("", f"# Checking your browser\n\n{EXPLANATION}\n\nProtected by Anubis From Techaro."),
        ("", f"# 正在确认你是不是机器人！\n\n{'这项检查可以保护服务器。' * 30}\n\n本网站由 Anubis 保护"),
        (
            "Client Challenge",
            "A required part of this site couldn’t load. Try another browser, or ask the site for help.",
        ),
        ("", "A required part of this site couldn’t load."),
        ("Client Challenge", "One moment, we will be with you shortly."),
        (
            "Pardon Our Interruption",
            f"As you were browsing something about your browser made us think so. {EXPLANATION}",
        ),
        ("", "Request unsuccessful. Incapsula incident ID: 12-34"),
    ],
)
def test_the_checks_of_anubis_fastly_and_imperva(title, text):
    assert find_wall(text, title) is Wall.CAPTCHA


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("How to enable JavaScript", "Enable JavaScript in the settings of your browser.\nThen try again."),
        ("Help", "# Enable JavaScript in Chrome\n\n1. Open Settings.\n2. Turn on JavaScript for all sites."),
        ("", "# 如何启用 JavaScript\n\n请在浏览器中启用 JavaScript。"),
        ("Why we use Anubis", f"Anubis is a compromise. {EXPLANATION}"),
        ("Pardon our interruption", f"The library is closed for repairs. {EXPLANATION}"),
    ],
)
def test_help_pages_and_articles_about_checks_are_pages(title, text):
    assert find_wall(text, title) is None


def test_a_shell_is_a_wall_whatever_its_title_teaches():
    assert find_wall("You need to enable JavaScript to run this app.", "How to bake bread") is Wall.JAVASCRIPT
    assert find_wall("Please enable JavaScript to continue. Click here. Select your browser.") is Wall.JAVASCRIPT

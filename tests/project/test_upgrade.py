"""A project of an earlier release: its own wheel says what its files once were."""

from zipfile import ZipFile

import pytest
import yaml

OLD = {"chapters/judging.qmd": "# Old\n", "chapters/trees.qmd": "# Old\n", "index.qmd": "# Old\n"}


@pytest.fixture
def older(project):
    (wheel,) = project.glob("*.whl")
    with ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if "engine.js" not in name}
    with ZipFile(wheel, "w") as archive:
        for name, body in files.items():
            archive.writestr(name, OLD.get(name.removeprefix("heartbook/book/"), body))
    for name, text in OLD.items():
        (project / name).write_text(text)
    (project / "theme" / "engine.js").unlink()
    config = yaml.safe_load((project / "_quarto.yml").read_text("utf-8"))
    del config["engines"], config["project"]["post-render"]
    (project / "_quarto.yml").write_text("# mine\n" + yaml.safe_dump(config), "utf-8")
    (project / "_environment").write_text(
        "JUPYTER_DEFAULT_PROVISIONER_NAME=heartbook-encrypting\nA=1\n"
    )
    return project


def test_a_render_that_needs_the_upgrade_says_so(older, run):
    status, _, said = run("prerender", older)
    assert (status, "heartbook upgrade" in said) == (2, True)


def test_untouched_files_are_replaced_and_every_edit_is_kept(older, run):
    (older / "index.qmd").write_text("# Mine\n")
    (older / "chapters" / "trees.qmd").unlink()
    with (older / "chapters" / "table.qmd").open("a") as page:
        page.write("Mine too.\n")
    kept = {
        it: (older / it).read_bytes() for it in ("study.yml", "index.qmd", "chapters/table.qmd")
    }
    status, printed, _ = run("upgrade", older)
    assert (status, printed.count("Kept your"), "index.qmd.new" in printed) == (0, 1, True)
    assert {name: (older / name).read_bytes() for name in kept} == kept
    assert "How models are judged" in (older / "chapters" / "judging.qmd").read_text("utf-8")
    assert not (older / "chapters" / "trees.qmd").exists()
    assert (older / "_environment").read_text() == "A=1\n"
    config = (older / "_quarto.yml").read_text("utf-8")
    assert config.startswith("# mine")
    assert (older / yaml.safe_load(config)["engines"][0]["path"]).is_file()
    assert "Kept" not in run("upgrade", older)[1]

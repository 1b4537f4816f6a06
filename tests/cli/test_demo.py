import shlex


def test_the_demo_shows_both_tracks_without_clip_and_its_suggestions_run(cli, tmp_path):
    (recipe := tmp_path / "demo.toml").write_text(
        f"extends='default'\nstages.clip.model='local-dir:{tmp_path}/missing'"
    )
    result = cli("demo", "--folder", tmp_path / "my demo", "--recipe", recipe, "--no-strict")
    assert result.exit_code == 0, result.output
    text_to_photo, photo_to_story = result.stdout.split("Photo to story")
    assert "1. rocket" in text_to_photo
    assert "1. coins" in text_to_photo
    assert "astronaut (the same photograph)" in photo_to_story
    assert "February 3, 1995" in " ".join(photo_to_story.split())
    search, source = map(shlex.split, photo_to_story.split("Try next:\n")[1].splitlines())
    assert "1. galaxies" in cli(*search[1:]).stdout
    assert "collins" in cli(*source[1:]).stdout


def test_a_folder_with_other_files_is_left_alone(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result = cli("demo", "--folder", tmp_path)
    assert result.exit_code == 1
    assert "holds other files" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]

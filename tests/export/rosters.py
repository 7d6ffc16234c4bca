"""Small synthetic gradebook exports. In each, {0} and {1} are two students' grade cells."""

ASSIGNMENT = "01-signal-spread"
ROSTERS = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Signal spread (12),Final Score\n"
        "    Points Possible,,,,,5.00,20.00,(read only)\n"
        '"Alpha, Synthetic",101,007,s01,A,4.50,{0},90\n'
        '"Bêta, Synthetic",102,008,s02,A,,{1},\n'
    ),
    "moodle": (
        'Identifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
        '"Last modified (grade)","Feedback comments"\n'
        '"Participant 101","Synthetic Alpha",s01@example.org,Submitted,{0},20.00,-,\n'
        '"Participant 102","Synthetic Bêta",s02@example.org,Submitted,{1},20.00,-,\n'
    ),
    "blackboard": (
        '"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 20 Score] |1"\t'
        '"Homework 1 [Total Pts: 20 Score] |660463"\t"Feedback to Learner"\n'
        '"Alpha"\t"Synthetic"\t"s01"\t"0.00"\t"{0}"\t""\n'
        '"Bêta"\t"Synthetic"\t"s02"\t"0.00"\t"{1}"\t""\n'
    ),
    "brightspace": (
        "OrgDefinedId,Username,Last Name,First Name,"
        "Homework 1 Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator\n"
        "#007,#s01,Alpha,Synthetic,{0},#\n"
        "#008,#s02,Bêta,Synthetic,{1},#\n"
    ),
}


def work(student, name="", score=7.25, assignment=ASSIGNMENT, **more):
    """Out of 10."""
    return {"student": student, "name": name, "assignment": assignment, "score": score, **more}


def two_pieces(platform, **more):
    """Work that comes to 14.5 and 20 out of 20."""
    first, second = ("s01", "s02") if platform == "blackboard" else ("101", "102")
    return [
        work(first, "Synthetic Alpha", platform=platform) | more,
        work(second, "Synthetic Bêta", 10.0, platform=platform) | more,
    ]

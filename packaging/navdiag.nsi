; Installs for the current user, so no administrator is needed. /S is silent, and /D=FOLDER chooses the place.
; windows.py defines VERSION, PROGRAM, ICON and INSTALLER.
!include LogicLib.nsh
!include MUI2.nsh

!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\NavDiag"
!define OPEN_WITH "Software\Classes\Applications\navdiag-gui.exe"

Name "NavDiag ${VERSION}"
OutFile "${INSTALLER}"
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
InstallDir "$LOCALAPPDATA\Programs\NavDiag"
InstallDirRegKey HKCU "${UNINSTALL}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\navdiag-gui.exe"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro RefuseIfRunning NAME
    ClearErrors
    FileOpen $0 "$INSTDIR\${NAME}" a
    ${If} ${Errors}
        MessageBox MB_OK|MB_ICONSTOP "Nothing was changed: NavDiag is running, or its folder is read-only." /SD IDOK
        Abort
    ${EndIf}
    FileClose $0
!macroend

; By name, so that nothing of the user's goes with it, wherever it was installed.
!macro RemoveProgram
    !insertmacro RefuseIfRunning navdiag-gui.exe
    !insertmacro RefuseIfRunning navdiag.exe
    Delete "$INSTDIR\navdiag-gui.exe"
    Delete "$INSTDIR\navdiag.exe"
    RMDir /r "$INSTDIR\navdiag-files"
    Delete "$INSTDIR\licences.txt"
!macroend

!macro Opens SUFFIX
    WriteRegStr HKCU "${OPEN_WITH}\SupportedTypes" "${SUFFIX}" ""
!macroend

Section
    SetOutPath "$INSTDIR"
    !insertmacro RemoveProgram
    File /r "${PROGRAM}\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    CreateDirectory "$SMPROGRAMS\NavDiag"
    CreateShortcut "$SMPROGRAMS\NavDiag\NavDiag.lnk" "$INSTDIR\navdiag-gui.exe"
    CreateShortcut "$SMPROGRAMS\NavDiag\NavDiag self-test.lnk" "$SYSDIR\cmd.exe" "/k navdiag selftest"
    SetOutPath "$PROFILE"  ; where the prompt starts
    CreateShortcut "$SMPROGRAMS\NavDiag\NavDiag command prompt.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=$INSTDIR;%PATH%"'

    WriteRegStr HKCU "${OPEN_WITH}" FriendlyAppName NavDiag
    WriteRegStr HKCU "${OPEN_WITH}\shell\open\command" "" '"$INSTDIR\navdiag-gui.exe" "%1"'
    !insertmacro Opens .wav
    !insertmacro Opens .flac
    !insertmacro Opens .mat
    !insertmacro Opens .h5
    !insertmacro Opens .tdms
    !insertmacro Opens .uff
    !insertmacro Opens .ufb
    !insertmacro Opens .csv

    WriteRegStr HKCU "${UNINSTALL}" DisplayName NavDiag
    WriteRegStr HKCU "${UNINSTALL}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL}" DisplayIcon "$INSTDIR\navdiag-gui.exe"
    WriteRegStr HKCU "${UNINSTALL}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${UNINSTALL}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${UNINSTALL}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${UNINSTALL}" NoModify 1
    WriteRegDWORD HKCU "${UNINSTALL}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\NavDiag\NavDiag*.lnk"
    RMDir "$SMPROGRAMS\NavDiag"
    DeleteRegKey HKCU "${OPEN_WITH}"
    DeleteRegKey HKCU "${UNINSTALL}"
SectionEnd

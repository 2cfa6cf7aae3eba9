; -*- coding: utf-8 -*-
; The Windows installer, for one user and with no administrator. After `python run.py bundle`,
; `makensis .ci/bundle/installer.nsi` packs dist/qboard into dist/qboard-setup.exe.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!searchparse /file "..\..\pyproject.toml" 'version = "' VERSION '"'
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\qboard"

Name "qboard"
BrandingText "qboard ${VERSION}"
OutFile "..\..\dist\qboard-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\qboard"

!define MUI_ICON "..\..\build\qboard\icon.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\qboard-gui.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Italian

LangString TOO_OLD ${LANG_ENGLISH} "qboard needs Windows 10 or later."
LangString TOO_OLD ${LANG_ITALIAN} "qboard richiede Windows 10 o successivo."
LangString RUNNING ${LANG_ENGLISH} "qboard is running. Close it, and try again."
LangString RUNNING ${LANG_ITALIAN} "qboard è in esecuzione. Chiudilo e riprova."
LangString NO_SHORTCUT ${LANG_ENGLISH} "qboard could not be added to the Start menu. It is in $INSTDIR."
LangString NO_SHORTCUT ${LANG_ITALIAN} "Non è stato possibile aggiungere qboard al menu Start. Si trova in $INSTDIR."

; A program that is running cannot be opened for writing.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "$INSTDIR\${PROGRAM}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(RUNNING)" /SD IDCANCEL IDCANCEL`
      Abort
    ${EndIf}
  ${Loop}
!macroend

Section
  ${IfNot} ${AtLeastWin10}
    MessageBox MB_ICONSTOP "$(TOO_OLD)" /SD IDOK
    Abort
  ${EndIf}
  !insertmacro WaitUntilClosed qboard-gui.exe
  !insertmacro WaitUntilClosed qboard.exe
  RMDir /r "$INSTDIR\_internal"  ; an earlier version's libraries must not mix with these
  SetOutPath "$INSTDIR"
  File /r /x install.cmd "..\..\dist\qboard\*"

  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "qboard"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\qboard-gui.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1

  nsExec::ExecToLog '"$INSTDIR\qboard.exe" --install'
  Pop $0
  ${If} $0 != 0
    MessageBox MB_ICONEXCLAMATION "$(NO_SHORTCUT)" /SD IDOK
    SetErrorLevel 2
  ${EndIf}
SectionEnd

; Only what was installed is removed. Preferences and saved runs stay, even a run that was saved into this folder.
Section Uninstall
  !insertmacro WaitUntilClosed qboard-gui.exe
  !insertmacro WaitUntilClosed qboard.exe
  nsExec::ExecToLog '"$INSTDIR\qboard.exe" --uninstall'
  Pop $0
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\qboard-gui.exe"
  Delete "$INSTDIR\qboard.exe"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
